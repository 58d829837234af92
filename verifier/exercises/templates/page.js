// Shows marks and the score, and keeps a student's answers in the browser.

const STORE = `exact-verifier ${document.querySelector("main").dataset.sheet}`;
const forms = [...document.forms];
const answerIn = (form) => form.elements.answer.value;

function show(form, isChecked) {
  const read = [], part = JSON.parse(form.dataset.part);
  const mark = isChecked ? grade(part, answerIn(form), read) : { verdict: "", feedback: "" };
  const template = mark.mistake && form.querySelectorAll("template")[part.mistakes.indexOf(mark.mistake)];
  form.dataset.verdict = mark.verdict;
  form.toggleAttribute("data-doubtful", Boolean(mark.isDoubtful));
  form.querySelector(".feedback").replaceChildren(template ? template.content.cloneNode(true) : mark.feedback);
  const sides = read.flatMap((side) => ["; ", tag("math", side)]).slice(1);
  form.querySelector(".reading").replaceChildren(...(sides.length ? ["Read as ", ...sides] : []));
}

function showScore() {
  const right = forms.filter((form) => ["exact", "rounded"].includes(form.dataset.verdict));
  const points = (some) => some.reduce((total, form) => total + Math.round(100 * form.dataset.points), 0) / 100;
  const isWeighted = forms.some((form) => form.dataset.points !== "1");
  const weighted = isWeighted ? `, ${points(right)} of ${points(forms)} points` : "";
  document.getElementById("score").value = `${right.length} of ${forms.length} right${weighted}`;
}

// A browser may refuse storage, as in a private window. The page then works without it.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function update(form, isChecked) {
  show(form, isChecked);
  showScore();
  const work = forms.map((one) => [answerIn(one), Boolean(one.dataset.verdict)]);
  stored((storage) => storage.setItem(STORE, JSON.stringify(work)));
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  update(event.target, Boolean(answerIn(event.target).trim()));
});
document.addEventListener("input", (event) => update(event.target.form, false));
document.getElementById("restart").addEventListener("click", () => {
  if (!confirm("Clear all your answers?")) return;
  forms.forEach((form) => { form.reset(); show(form, false); });
  update(forms[0], false);
});

stored((storage) => JSON.parse(storage.getItem(STORE)))?.forEach(([answer, isChecked], place) => {
  forms[place].elements.answer.value = answer;
  show(forms[place], isChecked);
});
showScore();
