// Marks answers by the rules of responses.py and grading.py, with the patterns of spellings.py.
// A mark is { verdict, feedback, isDoubtful, mistake }.

const RULES = JSON.parse(document.querySelector("main").dataset.rules);
const doubt = (feedback) => ({ verdict: "wrong", feedback, isDoubtful: true });
const made = (mistake) => ({ verdict: "mistake", mistake });
const [EXACT, ROUNDED, WRONG] = ["exact", "rounded", "wrong"].map((verdict) => ({
  verdict,
  feedback: RULES.feedback[verdict],
}));
const TOO_ROUGH = doubt(RULES.feedback.coarse);
const isRight = (mark) => mark === EXACT || mark === ROUNDED;
const best = (marks) =>
  marks.find(isRight) ?? marks.find((m) => m.isDoubtful) ?? marks.find((m) => m.mistake) ?? marks[0];
const respelled = (text, rules) =>
  rules.reduce((so, [old, now]) => so.replace(new RegExp(old, "g"), now), text).trim();

// What `attempt` gives, or else the refusal that it met.
function tried(attempt) {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Unreadable) return error;
    if (error instanceof RangeError) return new Unreadable("it is too large");
    throw error;
  }
}

function splitOutsideBrackets(text, signs) {
  const pieces = [""];
  let depth = 0;
  for (const one of text) {
    depth += "([{".includes(one) - ")]}".includes(one);
    if (signs.includes(one) && !depth) pieces.push("");
    else pieces[pieces.length - 1] += one;
  }
  return pieces.map((piece) => piece.trim());
}

function sidesOf(text, part) {
  if (part.isPosition) text = respelled(text, RULES.positions);
  if (part.isThreshold) text = respelled(text, RULES.thresholds);
  const sides = splitOutsideBrackets(text, "=≈");
  while (sides.length > 1 && (!sides[0] || new RegExp(RULES.label).test(sides[0]))) sides.shift();
  if (part.letters) return sides;
  const withoutUnit = (unit, word) => (part.units.includes(word.toLowerCase().replace(/s$/, "")) ? "" : unit);
  return sides.map((side) => respelled(side.replace(new RegExp(RULES.unit), withoutUnit), RULES.numerals));
}

function commaReadings(side, mayBeSeveral) {
  if (/^[[{]/.test(side) && !/;|, /.test(side)) return [side];
  const grouped = side.replace(new RegExp(RULES.thousands, "g"), (numeral) => numeral.replaceAll(",", ""));
  const numerals = [grouped, side.replace(new RegExp(RULES.decimalComma, "g"), "$1.$2")].filter((t) => t !== side);
  return mayBeSeveral || !numerals.length || side.includes("(") ? [...numerals, side] : numerals;
}

function figureOf(text) {
  const printed = readNumeral(text);
  if (printed) return { value: printed.value, printed, shown: tag("mn", text) };
  const { at, shown } = readFormula(text, [], RULES.greek);
  return { value: at({}), shown, hasDecimals: new RegExp(RULES.decimal).test(text) };
}

function responseIn(text) {
  const fences = text[0] + text.at(-1), inner = splitOutsideBrackets(text.slice(1, -1), ",;");
  const listed = (items) => items.flatMap((item) => [",", item]).slice(1);
  if (fences === "[]" && inner.length === 2) {
    const ends = inner.map(figureOf);
    return { spans: [ends], shown: row("[", ...listed(ends), "]") };
  }
  const members = fences === "{}" && tried(() => inner.map(responseIn));
  if (Array.isArray(members)) {
    return { spans: members.flatMap((one) => one.spans), shown: row("{", ...listed(members), "}") };
  }
  const figures = splitOutsideBrackets(text, ",;").map(figureOf);
  const shown = row(...listed(figures)), [first, second] = figures;
  if (!second && !first.printed) {
    const decimal = decimalOf(first.value), isShort = !compare(readNumeral(decimal)?.value ?? whole(0), first.value);
    shown.append(tag("mo", isShort ? "=" : "≈"), tag("mn", decimal));
  }
  return { spans: figures.map((figure) => [figure, figure]), isBareList: Boolean(second), shown };
}

const numberIn = (text) => [...text.replace("~", "").split("/").map(BigInt), text.endsWith("~")];
const spansOf = (key) => key.spans.map((span) => span.map(numberIn));
const meets = (key, x) => spansOf(key).some(([low, high]) => compare(low, x) <= 0 && compare(x, high) <= 0);
const isFine = ({ digits, unit }) => unit[1] > 1n && size(digits) >= 10n ** BigInt(RULES.leastDigits - 1);

function isRounding({ value, unit, isDotted }, truth) {
  const gap = absolute(minus(truth, value)), noise = over(absolute(value), whole(10n ** BigInt(RULES.trustedDigits)));
  if (unit[1] > 1n && compare(unit, noise) < 0 && compare(gap, noise) <= 0) return true;
  if (unit[1] === 1n && compare(times(gap, whole(10)), absolute(truth)) > 0) return false;
  const isCut = isDotted && compare(absolute(truth), absolute(value)) > 0 && compare(gap, unit) < 0;
  return isCut || compare(times(gap, whole(2)), unit) <= 0;
}
const rounds = (printed, key) => meets(key, printed.value) || spansOf(key).flat().some((end) => isRounding(printed, end));
const isNearly = ({ digits, unit, value }, key) =>
  size(digits) >= 10n ** BigInt(RULES.manyDigits - 1) &&
  spansOf(key).flat().some((end) => compare(absolute(minus(end, value)), unit) <= 0);

function isRoughly(value, key) {
  const slack = over(absolute(value), whole(RULES.roughParts));
  return spansOf(key).flat().some((end) => compare(absolute(minus(end, value)), slack) <= 0);
}

function gradeFigure(part, { value, printed, hasDecimals }) {
  if (meets(part, value)) return EXACT;
  let mistake = part.mistakes.find((one) => meets(one, value));
  if (printed && isFine(printed)) {
    mistake ??= part.mistakes.find((one) => rounds(printed, one));
    if (rounds(printed, part)) return mistake ? TOO_ROUGH : ROUNDED;
    if (!mistake && isNearly(printed, part)) return doubt(RULES.feedback.last);
  } else if (printed && !mistake && rounds(printed, part)) return TOO_ROUGH;
  else if (hasDecimals && !mistake && isRoughly(value, part)) return TOO_ROUGH;
  return mistake ? made(mistake) : WRONG;
}

function isWholeOf(key, spans) {
  const gives = ({ value, printed }, truth) => !compare(value, truth) || (printed && isFine(printed) && isRounding(printed, truth));
  const isGiven = ([start, end]) => spans.some(([low, high]) => gives(low, start) && gives(high, end));
  return spans.length === key.spans.length && spansOf(key).every(isGiven);
}

function gradeResponse(part, { spans, isBareList }) {
  const [[low, high]] = spans;
  if (spans.length === 1 && !compare(low.value, high.value)) return gradeFigure(part, low);
  if (isWholeOf(part, spans)) return spans.flat().every((end) => meets(part, end.value)) ? EXACT : ROUNDED;
  const mistake = part.mistakes.find((one) => isWholeOf(one, spans));
  if (mistake) return made(mistake);
  const right = spans.map(([start, end]) => start === end && isRight(gradeFigure(part, start)));
  return (isBareList ? right.includes(true) : !right.includes(false)) ? doubt(RULES.feedback.mixed) : WRONG;
}

// `read` collects the MathML of each side, as it was taken.
function gradeReadings(part, side, read) {
  const readings = commaReadings(side, part.spans.length > 1 || part.isPosition).map((text) => tried(() => responseIn(text)));
  const responses = readings.filter((one) => one.spans);
  if (!responses.length) throw readings[0];
  const marks = responses.map((response) => gradeResponse(part, response)), mark = best(marks);
  read.push(responses[marks.indexOf(mark)].shown);
  return isRight(mark) && marks.some((one) => one.mistake) ? doubt(RULES.feedback.readings) : mark;
}

// The page has no algebra, so it compares a formula with its key at values that Python chose.
function gradeFormula(part, side, read) {
  const { at, shown } = readFormula(side, part.letters, RULES.greek);
  read.push(shown);
  const values = part.points.map((point) =>
    tried(() => at(Object.fromEntries(part.letters.map((letter, k) => [letter, numberIn(point[k])])))));
  if (!values.some(Array.isArray)) throw values[0];
  const agreement = (key) => values.map((value, k) => Array.isArray(value) && key.values[k] && !compare(value, numberIn(key.values[k])));
  if (agreement(part).every(Boolean)) return EXACT;
  const mistake = part.mistakes.find((one) => agreement(one).every(Boolean));
  if (mistake) return made(mistake);
  if (2 * agreement(part).filter(Boolean).length >= values.length) refuse("it holds for some values only");
  const key = numberIn(part.values[0]);
  const isNear = Array.isArray(values[0]) && compare(times(absolute(minus(values[0], key)), whole(20)), absolute(key)) < 0;
  return isNear && /\.\d/.test(side) ? refuse("its decimals may be rounded; use fractions") : WRONG;
}

function gradeSide(part, side, read) {
  if (part.letters) return gradeFormula(part, side, read);
  const mark = gradeReadings(part, side, read);
  const guess = mark === WRONG && RULES.secondGuesses.find((rule) => isRight(tried(() => gradeReadings(part, respelled(side, [rule]), []))));
  return guess ? refuse(guess[2]) : mark;
}

function gradeChain(part, text, read) {
  const marks = sidesOf(text, part).map((side) => gradeSide(part, side, read));
  if (!marks.some(isRight)) return best(marks.reverse());
  if (!marks.every((mark) => isRight(mark) || mark === TOO_ROUGH)) return doubt(RULES.feedback.mixed);
  return marks.includes(EXACT) ? EXACT : ROUNDED;
}

function grade(part, typed, read) {
  if (part.isChosen) {
    const mistake = part.mistakes.find((one) => one.exact === typed);
    return typed === part.exact ? EXACT : mistake ? made(mistake) : WRONG;
  }
  const mark = tried(() => gradeChain(part, respelled(typed, RULES.tidying), read));
  return mark.verdict ? mark : doubt(`That cannot be marked: ${mark.message}.`);
}
