// Bar charts of an entry's feature contributions and of its dispersion over the corpus.
import { createElement, formatCount, formatNumber } from "./dom.js";
import { capitalizeText, getDocumentPath, getFileName, renderWithQuotes } from "./text.js";

const MAX_VISIBLE_CONTRIBUTIONS = 5;
const MIN_AXIS_WEIGHT = 2; // Without a minimum, the largest of several weak contributions looks strong.

function renderContribution({ family, weight, description }, axisWeight) {
  const isPositive = weight > 0;
  const label = `${isPositive ? "For" : "Against"}, ${Math.abs(weight).toFixed(1)}`;
  const bar = createElement("i", {
    class: isPositive ? "positive" : "negative",
    style: { width: `${(50 * Math.abs(weight)) / axisWeight}%` },
  });
  return createElement(
    "li",
    {},
    createElement("span", { class: "weight", role: "img", "aria-label": label, title: label }, bar),
    createElement("span", {}, createElement("b", {}, `${capitalizeText(family)}:`), " ", renderWithQuotes(description)),
  );
}

export function renderContributions(contributions, legend) {
  const axisWeight = Math.max(MIN_AXIS_WEIGHT, ...contributions.map(({ weight }) => Math.abs(weight)));
  const renderList = (items) =>
    createElement("ul", { class: "contributions" }, items.map((item) => renderContribution(item, axisWeight)));
  const visible = contributions.toSorted((first, second) => Math.abs(second.weight) - Math.abs(first.weight));
  const collapsed = visible.splice(MAX_VISIBLE_CONTRIBUTIONS);
  const summary = createElement("summary", {}, `${collapsed.length} more`);
  const legendParagraph = legend && createElement("p", { class: "small" }, legend);
  return [
    renderList(visible),
    collapsed.length > 0 && createElement("details", {}, summary, renderList(collapsed), legendParagraph),
  ];
}

function describeDispersion(dispersion) {
  const { bins, top_document: topDocument } = dispersion;
  if (dispersion.document_count === 1) {
    return `In ${bins.filter((bin) => bin.count).length} of ${bins.length} equal parts of the text.`;
  }
  const matchingCount = formatNumber(dispersion.matching_document_count);
  return [
    `In ${matchingCount} of ${formatNumber(dispersion.document_count)} documents; most in `,
    createElement("bdi", { title: getDocumentPath(topDocument.name) }, getFileName(topDocument.name)),
    ` (${formatNumber(topDocument.count)}).`,
  ];
}

export function renderDispersion(dispersion) {
  const maxRate = Math.max(...dispersion.bins.map((bin) => bin.per_million));
  const bars = dispersion.bins.map(({ name, count, per_million: rate }) =>
    createElement("i", {
      title: `${getFileName(name)}: ${formatCount(count, "occurrence")}, ${rate.toFixed(1)} per million`,
      style: { height: `${(100 * rate) / maxRate}%` },
    }),
  );
  return [
    createElement("div", { class: "bars", "aria-hidden": "true" }, bars),
    createElement("p", { class: "small" }, describeDispersion(dispersion)),
  ];
}
