// Marks answers by the rules of grading.py. A number is a pair of BigInts: [top, bottom > 0].
"use strict";

const settings = document.querySelector("main").dataset;
const FEEDBACK = JSON.parse(settings.feedback);
const TRIMMINGS = new RegExp(settings.trimmings, "g");
const UNREADABLE = "That cannot be read. Type a fraction such as 2/7, or a decimal such as 0.286.";

const compare = ([a, b], [c, d]) => Number(a * d > c * b) - Number(a * d < c * b);
const add = ([a, b], [c, d]) => [a * d + c * b, b * d];
const negate = ([a, b]) => [-a, b];
const meets = (spans, low, high) =>
  spans.some(([start, end]) => compare(low, end) <= 0 && compare(start, high) <= 0);

// A numeral as its digits over a power of ten, so that the bottom tells its last place.
function readNumeral(text) {
  const match = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d{1,2}))?(\\?%)?$/i.exec(text);
  if (!match) return null;
  const [, sign, whole, decimals = "", exponent = 0, percent] = match;
  const places = decimals.length - Number(exponent) + (percent ? 2 : 0);
  const digits = BigInt(whole + decimals) * (sign === "-" ? -1n : 1n);
  return places < 0 ? [digits * 10n ** BigInt(-places), 1n] : [digits, 10n ** BigInt(places)];
}

function readNumber(text) {
  const match =
    /^([-+]?)\\[dt]?frac\{(.+)\}\{(.+)\}$/.exec(text) || /^([-+]?)(.+?) ?\/ ?(.+)$/.exec(text);
  if (!match) return readNumeral(text);
  const [top, bottom] = [readNumeral(match[2]), readNumeral(match[3])];
  if (!top || !bottom || bottom[0] === 0n) return null;
  const side = bottom[0] < 0n ? -1n : 1n;
  const value = [top[0] * bottom[1] * side, top[1] * bottom[0] * side];
  return match[1] === "-" ? negate(value) : value;
}

// A comma groups thousands where it can, and is otherwise a decimal comma.
const withoutComma = (text) =>
  /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");

// The spans of a number, of an interval [a, b] or of a set {a, b}; null if it is none of these.
function readAnswer(text) {
  const list = /^\[(.+,.+)\]$/.exec(text) || /^\{(.+)\}$/.exec(text);
  const items = list ? list[1].split(",") : [withoutComma(text)];
  const values = items.map((item) => readNumber(item.trim()));
  if (values.includes(null)) return null;
  if (text.startsWith("[")) return values.length === 2 ? [values] : null;
  return values.map((value) => [value, value]);
}

function spansOf(element) {
  const fraction = (text) => text.split("/").map(BigInt);
  return element.dataset.spans.split(" ").map((span) => span.split(",").map(fraction));
}

function isExactly(key, answer) {
  const [[low, high]] = answer;
  if (answer.length === 1 && compare(low, high) === 0) return meets(key, low, high);
  const isGiven = ([start, end]) => answer.some(([a, b]) => !compare(a, start) && !compare(b, end));
  return answer.length === key.length && key.every(isGiven);
}

// The numbers that round to a decimal, or that begin with its digits if dots follow them.
function standsFor([digits, scale], isDotted) {
  const size = [digits < 0n ? -digits : digits, scale];
  const above = isDotted ? [10n ** 100n - 1n, 10n ** 100n * scale] : [1n, 2n * scale];
  const [low, high] = [add(size, [-1n, 2n * scale]), add(size, above)];
  return digits < 0n ? [negate(high), negate(low)] : [low, high];
}

// The verdict, and its feedback as text or as the template of a mistake.
function grade(form, typed) {
  const trimmed = typed.replace(TRIMMINGS, "").replace(/[\u2212\u2013]/g, "-");
  const text = trimmed.replace(/(?<=\.\d+)(\.\.\.|…)$/, "");
  const answer = readAnswer(text);
  if (!answer) return ["wrong", UNREADABLE];
  const key = spansOf(form);
  if (isExactly(key, answer)) return ["exact", FEEDBACK.exact];
  const mistakes = [...form.querySelectorAll("template")];
  let made = mistakes.find((mistake) => isExactly(spansOf(mistake), answer));

  const decimal = readNumeral(withoutComma(text));
  if (decimal && decimal[1] > 1n) {
    const isNear = (spans) => meets(spans, ...standsFor(decimal, text !== trimmed));
    if (String(decimal[0]).replace("-", "").length >= Number(settings.leastDigits)) {
      made ??= mistakes.find((mistake) => isNear(spansOf(mistake)));
      if (isNear(key)) return made ? ["wrong", FEEDBACK.coarse] : ["rounded", FEEDBACK.rounded];
    } else if (isNear(key) && !made) {
      return ["wrong", FEEDBACK.coarse];
    }
  }
  return made ? ["mistake", made] : ["wrong", FEEDBACK.wrong];
}

function show(form, verdict, feedback) {
  form.dataset.verdict = verdict;
  form.querySelector(".feedback").replaceChildren(feedback.content?.cloneNode(true) ?? feedback);
  const right = document.querySelectorAll('[data-verdict="exact"], [data-verdict="rounded"]');
  document.getElementById("score").value = `${right.length} of ${document.forms.length} right`;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  show(event.target, ...grade(event.target, event.target.querySelector("input").value));
});
document.addEventListener("input", (event) => show(event.target.form, "", ""));
