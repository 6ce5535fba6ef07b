// The judging page shows one item at a time, and advances once the server has stored the judgement.
import { getJson, postJson } from "./api.js";
import { createElement, formatNumber, getElement, renderHighlights, setChildren } from "./dom.js";
import { getKeyName, suppressRepeatedActivation } from "./events.js";

const ACTIONS_BY_KEY = { y: "yes", n: "no", u: "undo", ArrowLeft: "back", ArrowRight: "next" };
// Each action has a button with the same id.
const ACTIONS = {
  yes: () => judgeItem(true),
  no: () => judgeItem(false),
  back: () => showItem(currentIndex - 1),
  next: () => showItem(currentIndex + 1),
  undo: undoJudgement,
};

const undoStack = []; // {index, judgement} before each change.
let study;
let currentIndex; // Equals the item count once every item is judged.
let isSaving = false;

const formatJudgement = (judgement) => (judgement === null ? "not judged" : judgement ? "yes" : "no");
const isUnjudged = (item) => item.judgement === null;

/** Return the first unjudged index from `startIndex`, wrapping around, or else the item count. */
function findUnjudgedIndex(startIndex) {
  const laterIndex = study.items.findIndex((item, index) => index >= startIndex && isUnjudged(item));
  const index = laterIndex >= 0 ? laterIndex : study.items.findIndex(isUnjudged);
  return index >= 0 ? index : study.items.length;
}

function showItem(index) {
  const { items } = study;
  currentIndex = index < items.length ? Math.max(index, 0) : findUnjudgedIndex(0);
  const item = items[currentIndex];
  const judgedCount = items.length - items.filter(isUnjudged).length;
  setChildren(getElement("count"), `${formatNumber(judgedCount)} of ${formatNumber(items.length)} judged`);
  Object.assign(getElement("progress"), { max: items.length, value: judgedCount });
  for (const id of ["yes", "no", "next"]) getElement(id).disabled = !item;
  getElement("back").disabled = currentIndex === 0;
  getElement("undo").disabled = !undoStack.length;
  setChildren(getElement("item"), item ? renderItem(item) : renderCompletion());
}

function renderItem(item) {
  const languageAttributes = { lang: study.language, dir: study.direction };
  const answer = isUnjudged(item) ? "" : ` · You answered ${formatJudgement(item.judgement)}`;
  return [
    createElement("p", { class: "muted" }, `Item ${formatNumber(currentIndex + 1)}${answer}`),
    createElement("h2", { class: "headword", ...languageAttributes }, item.expression),
    createElement("p", { class: "example", ...languageAttributes }, renderHighlights(item.example)),
  ];
}

const renderCompletion = () => [
  createElement("h2", { class: "headword" }, "All judged"),
  createElement("p", {}, "Every judgement is saved. You can close this page, or go back to change one."),
];

async function saveJudgement(index, judgement) {
  await postJson("judgement", {}, { item: index + 1, judgement });
  const item = study.items[index];
  item.judgement = judgement;
  const expression = createElement("bdi", {}, item.expression);
  setChildren(getElement("saved"), "Saved: ", expression, `, ${formatJudgement(judgement)}.`);
  setChildren(getElement("error"));
}

async function judgeItem(judgement) {
  if (currentIndex === study.items.length) return;
  const previous = { index: currentIndex, judgement: study.items[currentIndex].judgement };
  await saveJudgement(currentIndex, judgement);
  undoStack.push(previous);
  showItem(findUnjudgedIndex(currentIndex + 1));
}

async function undoJudgement() {
  if (!undoStack.length) return;
  const { index, judgement } = undoStack.at(-1);
  await saveJudgement(index, judgement);
  undoStack.pop();
  showItem(index);
}

/** An action during a save is discarded: it would judge an item that is not displayed yet. */
async function runAction(action) {
  if (isSaving) return;
  isSaving = true;
  try {
    await action();
  } catch (error) {
    setChildren(getElement("saved"));
    setChildren(getElement("error"), `Not saved. ${error.message}`);
  }
  isSaving = false;
}

function handleKey(event) {
  const actionName = ACTIONS_BY_KEY[getKeyName(event)];
  if (!actionName || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A held key must not judge items that the user has not read.
  if (!event.repeat || event.key.startsWith("Arrow")) runAction(ACTIONS[actionName]);
}

try {
  suppressRepeatedActivation();
  study = await getJson("items");
  setChildren(getElement("judge"), study.judge);
  setChildren(getElement("guidelines"), study.guidelines.map((line) => createElement("li", { dir: "auto" }, line)));
  showItem(findUnjudgedIndex(0));
  for (const [id, action] of Object.entries(ACTIONS)) getElement(id).onclick = () => runAction(action);
  document.addEventListener("keydown", handleKey);
} catch (error) {
  setChildren(getElement("error"), error.message);
}
