// Reads a typed formula as { at: its value for given letters, shown: MathML of how it was read }.

function tag(name, ...children) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", name);
  element.append(...children);
  return element;
}
const row = (...items) => tag("mrow", ...items.map((one) => one.shown ?? (one.tagName ? one : tag("mo", one))));
const bare = (node) => row(node.inside ?? node);
const formula = (compute, operands, shown) => ({
  at: (letters) => compute(...operands.map((one) => one.at(letters))),
  shown,
});

const SYNONYMS = [
  [/\\(?:cdot|times)(?![a-z])|[×·⋅∙]/g, "*"], [/\\div(?![a-z])|÷/g, "/"], [/\*\*/g, "^"],
  [/\\[dt](frac|binom)/g, "\\$1"], [/\\(?:operatorname|mathrm)\{(\w+)\}/g, " $1 "], [/\\[lr]?vert/g, "|"],
  [/\\lfloor|⌊/g, " floor("], [/\\lceil|⌈/g, " ceil("], [/\\r(?:floor|ceil)|[⌋⌉]/g, ")"],
  [/\{([^{}]+)\\choose([^{}]+)\}/g, "\\binom{$1}{$2}"], [/√/g, "\\sqrt "],
  [/(\\frac|\\binom) ?(\d)(\d)/g, "$1{$2}{$3}"],
  [/[⁻⁰¹²³⁴-⁹]+/g, (raised) => `^(${raised.normalize("NFKC").replace("−", "-")})`],
  [/[¼-¾⅐-⅞]/g, (vulgar) => `\\frac{${vulgar.normalize("NFKC").replace("⁄", "}{")}}`],
  [/(?<![\w.^])(\d+) ?(\\frac\{\d+\}\{\d+\})/g, "($1 + $2)"],
  [/(\d*\.\d*)\\overline\{(\d+)\}/g, (_, start, cycle) =>
    `(${start}0 + ${cycle}/${"9".repeat(cycle.length)}${"0".repeat(start.split(".")[1].length)})`],
];
const TOKEN = /( ?)((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?|\\?log(?:10|2)|\\?[A-Za-z]+|.)/gu;

// A numeral as its digits over a power of ten, with the unit of its last digit.
function readNumeral(text) {
  const match = /^([-+]?) ?(?=\.?\d)(\d*)(?:\.(\d*))?(?:(?:e| ?(?:\*|×|\\times|\\cdot) ?10\^)[({]?([-+]?\d{1,3})[)}]?)?(\.\.\.|…|\\l?dots)? ?(%)?$/i.exec(text);
  if (!match) return null;
  const [, side, units, decimals = "", exponent = 0, dots, percent] = match;
  const unit = power(whole(10), whole(Number(exponent) - decimals.length - (percent ? 2 : 0)));
  const digits = BigInt(units + decimals) * (side === "-" ? -1n : 1n);
  return { digits, unit, value: times(whole(digits), unit), isDotted: Boolean(dots) };
}

// A word that is no name is a product of letters, as np is.
function tokensOf(text, letters, greek) {
  const plain = SYNONYMS.reduce((so, [old, now]) => so.replace(old, now), text).replace(/ +/g, " ").trim();
  return [...plain.matchAll(TOKEN)].flatMap(([, space, written]) => {
    const word = greek[written] ?? written.replace(/^\\(?=[A-Za-z])/, "");
    const isKnown = Object.hasOwn(FUNCTIONS, word) || letters.includes(word) || word === "pi";
    const isRun = !isKnown && [...word].every((one) => one === "e" || letters.includes(one));
    return (isRun ? [...word] : [word]).map((text, k) => ({ text, isApart: !k && Boolean(space) }));
  });
}

function readFormula(text, letters, greek) {
  const tokens = tokensOf(text, letters, greek), known = [...letters];
  let place = 0, bars = 0;
  const next = () => tokens[place]?.text ?? "";
  const takes = (...texts) => texts.includes(next()) && tokens[place++].text;
  const unexpected = () => refuse(next() ? `${next()} is not expected there` : "it ends too soon");
  const expect = (text) => takes(text) || unexpected();
  const isNumeral = (text) => /^\.?\d/.test(text);
  const startsFactor = () => /^[\p{L}\d.([{]/u.test(next()) || (next() === "|" && !bars);
  const twoReadings = () => refuse("it has two readings; add brackets");

  function sum() {
    let left = product();
    for (let side; (side = takes("+", "-")); ) {
      const right = product();
      left = formula(side === "+" ? add : minus, [left, right], row(left, side === "+" ? "+" : "−", right));
    }
    return left;
  }
  function product() {
    let left = signed();
    for (;;) {
      if (takes("/")) {
        const isTight = !tokens[place - 1].isApart && !tokens[place]?.isApart, right = signed();
        if (startsFactor() && !(isTight && tokens[place].isApart)) twoReadings();
        if (next() === "/" && !isTight && !tokens[place].isApart) twoReadings();
        left = formula(over, [left, right], tag("mfrac", bare(left), bare(right)));
      } else if (takes("*") || startsFactor()) {
        if (isNumeral(next()) && isNumeral(tokens[place - 1].text) && tokens[place - 2]?.text !== "^") {
          refuse("two numbers stand side by side");
        }
        const right = signed();
        left = formula(times, [left, right], row(left, "⋅", right));
      } else return left;
    }
  }
  function signed() {
    const side = takes("+", "-");
    if (!side) return raised();
    const operand = signed();
    return side === "+" ? operand : formula(negate, [operand], row("−", operand));
  }
  function raised() {
    let base = atom();
    for (let mark; (mark = takes("!", "%")); ) {
      if (next() === "!") refuse("the page does not read !!");
      base = formula(mark === "!" ? factorial : (x) => over(x, whole(100)), [base], row(base, mark));
    }
    if (!takes("^")) return base;
    const exponent = signed();
    if (isNumeral(tokens[place - 1].text) && /^\p{L}/u.test(next()) && !tokens[place].isApart) twoReadings();
    return formula(power, [base, exponent], tag("msup", row(base), bare(exponent)));
  }
  function group() {
    const closer = { "(": ")", "[": "]", "{": "}" }[takes("(", "[", "{") || unexpected()];
    const outerBars = bars, items = [];
    bars = 0;
    do items.push(sum()); while (takes(","));
    expect(closer);
    bars = outerBars;
    return items;
  }
  function call(name) {
    const [compute, fewest = 1, most = fewest] = FUNCTIONS[name];
    const base = name === "log" && takes("_") && atom();
    const degree = name === "sqrt" && next() === "[" && group()[0];
    const isBare = !/^[([{]/.test(next()), operands = isBare ? [raised()] : group();
    if (isBare && name !== "sqrt" && (next() === "/" || startsFactor())) twoReadings();
    if (name === "binom" && operands.length === 1) operands.push(atom());
    if (base) operands.push(base);
    if (operands.length < fewest || operands.length > most) refuse(`${name} has the wrong number of arguments`);
    const [first] = operands;
    if (degree) return formula((x, n) => power(x, over(whole(1), n)), [first, degree], tag("mroot", bare(first), row(degree)));
    if (name === "sqrt") return formula(compute, operands, tag("msqrt", bare(first)));
    const listed = operands.flatMap((one) => [",", bare(one)]).slice(1);
    const title = name === "log" && operands.length === 1 ? "ln" : name;
    return formula(compute, operands, row(tag("mi", title), row("(", ...listed, ")")));
  }
  function indexed(isSum) {
    ["_", "{"].forEach(expect);
    const index = tokens[place++]?.text;
    expect("=");
    const first = sum();
    ["}", "^"].forEach(expect);
    const last = atom();
    known.push(index);
    const body = product();
    known.pop();
    const steps = (at) => upTo(add(minus(last.at(at), first.at(at)), whole(1)));
    const terms = (at) => steps(at).map((k) => body.at({ ...at, [index]: add(first.at(at), k) }));
    const head = tag("munderover", tag("mo", isSum ? "∑" : "∏"), row(tag("mi", index), "=", first), bare(last));
    return { at: (at) => terms(at).reduce(isSum ? add : times, whole(!isSum)), shown: row(head, row("(", body, ")")) };
  }
  function atom() {
    if (/^[([{]/.test(next())) {
      const [inside, other] = group();
      if (other) refuse("it is not one number");
      return { at: inside.at, inside, get shown() { return row("(", inside, ")"); } };
    }
    if (takes("|")) {
      bars++;
      const inside = sum();
      bars--;
      expect("|");
      return formula(absolute, [inside], row("|", inside, "|"));
    }
    if (!/^(?:\p{L}|\.?\d)/u.test(next())) unexpected();
    let word = tokens[place++].text;
    if (isNumeral(word)) return formula(() => readNumeral(word).value, [], tag("mn", word));
    if (Object.hasOwn(FUNCTIONS, word)) return call(word);
    if (word === "sum" || word === "prod") return indexed(word === "sum");
    if (word === "frac") {
      const [top, bottom] = [atom(), atom()];
      return formula(over, [top, bottom], tag("mfrac", bare(top), bare(bottom)));
    }
    if (takes("_")) {
      const isBraced = takes("{");
      word += `_${tokens[place++]?.text}`;
      if (isBraced) expect("}");
    }
    const shown = tag("mi", Object.keys(greek).find((letter) => greek[letter] === word) ?? word);
    if (known.includes(word)) return { at: (at) => at[word], shown };
    if (word !== "e" && word !== "pi") refuse(`the page does not know ${word}`);
    return formula(() => (word === "e" ? exp(whole(1)) : PI), [], shown);
  }

  const read = sum();
  if (next()) unexpected();
  return read;
}
