// A number is [top, bottom > 0] in BigInts, with a third item if it is only good to 100 places.
"use strict";

const ONE = 10n ** 130n;
const LONGEST = 20000; // hexadecimal digits
const whole = (n) => [BigInt(n), 1n];
const size = (n) => (n < 0n ? -n : n);
const gcd = (a, b) => { while (b) [a, b] = [b, a % b]; return size(a); };

class Unreadable extends Error {}
function refuse(reason) { throw new Unreadable(reason); }

function ratio(top, bottom, isRough) {
  if (!bottom) refuse("division by zero");
  if (top.toString(16).length + bottom.toString(16).length > LONGEST) refuse("it is too large");
  const common = gcd(top, bottom) * (bottom < 0n ? -1n : 1n);
  return [top / common, bottom / common, isRough];
}
const add = ([a, b, r], [c, d, s]) => ratio(a * d + c * b, b * d, r || s);
const times = ([a, b, r], [c, d, s]) => ratio(a * c, b * d, r || s);
const over = ([a, b, r], [c, d, s]) => ratio(a * d, b * c, r || s);
const negate = ([a, b, r]) => [-a, b, r];
const minus = (x, y) => add(x, negate(y));
const absolute = ([a, b, r]) => [size(a), b, r];

function compare([a, b, r], [c, d, s]) {
  const gap = a * d - c * b;
  const isNear = size(gap) * 10n ** 50n <= size(a * d) || size(gap) * 10n ** 110n <= b * d;
  return (r || s) && isNear ? 0 : Number(gap > 0n) - Number(gap < 0n);
}
const sign = (x) => compare(x, whole(0));

function floor(x) {
  const [a, b] = x, below = a / b - (a % b < 0n ? 1n : 0n);
  return whole(compare(x, whole(below + 1n)) ? below : below + 1n);
}
const isWhole = (x) => !compare(x, floor(x));
function count(x) {
  if (!isWhole(x) || sign(x) < 0 || floor(x)[0] > 3000n) refuse("a count must be whole, and at most 3,000");
  return Number(floor(x)[0]);
}

// Series are summed in multiples of 1 / ONE.
const fixed = ([a, b]) => (a * ONE) / b;
const rough = (units) => [units, ONE, true];
function series(first, next, weight = () => 1n) {
  let total = 0n;
  for (let term = first, k = 0n; term; term = next(term, ++k)) total += term / weight(k);
  return total;
}
const oddSeries = (x, side) => series(x, (t) => (side * t * x * x) / ONE / ONE, (k) => 2n * k + 1n);
const PI = rough(16n * oddSeries(ONE / 5n, -1n) - 4n * oddSeries(ONE / 239n, -1n));
const LN2 = 2n * oddSeries(ONE / 3n, 1n);

function exp(x) {
  if (sign(x) < 0) return over(whole(1), exp(negate(x)));
  const units = fixed(x), doublings = units / LN2, rest = units % LN2;
  if (doublings > 30000n) refuse("it is too large");
  return rough(series(ONE, (t, k) => (t * rest) / ONE / k) << doublings);
}
function ln([a, b]) {
  if (a <= 0n) refuse("only a positive number has a logarithm");
  const shift = BigInt(a.toString(2).length - b.toString(2).length);
  const [top, bottom] = shift < 0n ? [a << -shift, b] : [a, b << shift];
  return rough(2n * oddSeries(((top - bottom) * ONE) / (top + bottom), 1n) + shift * LN2);
}
function power(base, exponent) {
  const [top, bottom] = ratio(...exponent);
  if (sign(exponent) < 0) return over(whole(1), power(base, negate(exponent)));
  if (bottom === 1n && BigInt((base[0] * base[1]).toString(16).length) * top < LONGEST) {
    return [base[0] ** top, base[1] ** top, base[2]];
  }
  if (!sign(base)) return base;
  if (sign(base) < 0 && bottom % 2n === 0n) refuse("a negative number has no such root");
  const value = exp(times(ln(absolute(base)), exponent));
  return sign(base) < 0 && top % 2n ? negate(value) : value;
}
const sqrt = (x) => power(x, [1n, 2n]);
function sin(x) {
  const units = fixed(x) % (2n * PI[0]);
  return rough(series(units, (t, k) => (-t * units * units) / ONE / ONE / (2n * k * (2n * k + 1n))));
}
const cos = (x) => sin(add(x, over(PI, whole(2))));
function arctan(x) {
  const halved = (y) => over(y, add(whole(1), sqrt(add(whole(1), times(y, y)))));
  return rough(4n * oddSeries(fixed(halved(halved(x))), -1n));
}
const arcsin = (x) => times(whole(2), arctan(over(x, add(whole(1), sqrt(minus(whole(1), times(x, x)))))));
function erf(x) {
  if (compare(absolute(x), whole(17)) > 0) return rough(BigInt(sign(x)) * ONE);
  const u = fixed(x), total = series(u, (t, k) => (2n * t * u * u) / ONE / ONE / (2n * k + 1n));
  return over(rough(2n * total), times(sqrt(PI), exp(times(x, x))));
}
const Phi = (x) => over(add(whole(1), erf(over(x, sqrt(whole(2))))), whole(2));

const upTo = (n) => Array.from({ length: count(n) }, (_, k) => whole(k));
const factorial = (n) => upTo(n).reduce((x, [k]) => whole(x[0] * (k + 1n)), whole(1));
const binom = (n, k) => upTo(k).reduce((x, j) => over(times(x, minus(n, j)), add(j, whole(1))), whole(1));
const extreme = (side) => (...all) => all.reduce((x, y) => (compare(x, y) === side ? x : y));
const log = (x, base) => (base ? over(ln(x), ln(base)) : ln(x));

// Each function, with the fewest and the most arguments that it takes.
const FUNCTIONS = {
  sqrt: [sqrt], exp: [exp], ln: [ln], log: [log, 1, 2], abs: [absolute], floor: [floor],
  log10: [(x) => log(x, whole(10))], log2: [(x) => log(x, whole(2))],
  ceil: [(x) => negate(floor(negate(x)))], ceiling: [(x) => negate(floor(negate(x)))],
  sin: [sin], cos: [cos], tan: [(x) => over(sin(x), cos(x))], arctan: [arctan], arcsin: [arcsin],
  arccos: [(x) => minus(over(PI, whole(2)), arcsin(x))], erf: [erf], Phi: [Phi],
  factorial: [factorial], binom: [binom, 2], choose: [binom, 2],
  min: [extreme(-1), 1, 99], max: [extreme(1), 1, 99],
};

function decimalOf([a, b]) {
  const shift = 20 - size(a).toString().length + b.toString().length;
  const digits = shift < 0 ? a / (b * 10n ** BigInt(-shift)) : (a * 10n ** BigInt(shift)) / b;
  return String(Number(Number(`${digits}e${-shift}`).toPrecision(6)));
}
