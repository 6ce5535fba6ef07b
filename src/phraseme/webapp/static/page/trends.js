// An entry's rate over time: a small line in the list, and a chart in the detail pane.
import { createElement, formatNumber, getElement } from "./dom.js";
import { lexicon } from "./session.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const SORT_LABELS = { rising: "Rising", falling: "Falling" };

const getDirectionClass = (trend) => (trend > 0 ? "rising" : trend < 0 ? "falling" : "");
const formatRate = (rate) => rate.toLocaleString("en", { maximumSignificantDigits: 3 });
const formatRatio = (trend) => (2 ** Math.abs(trend)).toLocaleString("en", { maximumSignificantDigits: 2 });

/** Offer the sort orders. Call it before the filters are restored from the address. */
export function setUpTrends() {
  if (!lexicon.has_trends) return;
  const options = Object.entries(SORT_LABELS).map(([value, label]) => createElement("option", { value }, label));
  getElement("filters").elements.sort.append(...options);
}

function describeTrend(trend) {
  if (!trend) return "No steady trend";
  return trend > 0 ? `Rising, by a factor of ${formatRatio(trend)}` : `Falling, by a factor of ${formatRatio(trend)}`;
}

/** `heights` are from 0 to 100. Time runs from left to right in every language. */
function renderLine(heights) {
  const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS(SVG_NAMESPACE, tag));
  svg.setAttribute("viewBox", `0 0 ${heights.length - 1} 100`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  line.setAttribute("points", heights.map((height, index) => `${index},${100 - height}`).join(" "));
  svg.append(line);
  return svg;
}

/** Return null for an entry without rates. */
export function renderSparkline({ trend, sparkline }) {
  if (!sparkline) return null;
  const label = describeTrend(trend);
  return createElement(
    "span",
    { class: `trend sparkline ${getDirectionClass(trend)}`, role: "img", "aria-label": label, title: label, dir: "ltr" },
    createElement("span", {}, trend > 0 ? "↑" : trend < 0 ? "↓" : ""),
    renderLine(sparkline.split(" ").map(Number)),
  );
}

export function renderTrend({ trend, trend_details: details }) {
  if (!details) return null;
  const { periods, rates, first_seen: firstSeen } = details;
  const maxRate = Math.max(...rates);
  const renderPeriod = (period) => createElement("bdi", {}, period);
  const rateItems = periods.map((period, index) =>
    createElement("li", {}, renderPeriod(period), createElement("small", {}, formatRate(rates[index]))),
  );
  return [
    createElement(
      "div",
      { class: `trend chart ${getDirectionClass(trend)}` },
      renderLine(rates.map((rate) => (100 * rate) / (maxRate || 1))),
      createElement("p", { class: "small" }, renderPeriod(periods[0]), renderPeriod(periods.at(-1))),
    ),
    createElement(
      "p",
      { class: "small" },
      `${describeTrend(trend)}. The peak is ${formatRate(maxRate)} per million words.`,
      firstSeen && [" First seen in ", renderPeriod(firstSeen), "."],
    ),
    createElement(
      "details",
      {},
      createElement("summary", {}, `All ${formatNumber(periods.length)} rates`),
      createElement("ul", { class: "forms" }, rateItems),
    ),
  ];
}
