// Forms: what is sent is what is on screen, and the button says what that is.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// `data-initial` is what a field was made from. Its default may be an edit that the server has sent back.
const isEdited = (field) => (field.type === "checkbox" ? field.checked : field.value !== field.dataset.initial);
const editedIn = (part) => all("[data-initial]", part).filter(isEdited);

// As the server will read it. `data-zero` is no money in the field's currency, such as $0.00.
function asMoney(field) {
  const [, symbol, zeros = ""] = field.dataset.zero.match(/^(.*?)0(?:\.(0+))?$/);
  const typed = field.value.replace(symbol.trim(), "").trim().match(/^(\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/);
  const [, whole, fraction = ""] = typed ?? [];
  if (!typed || fraction.length > zeros.length) return null;
  const point = zeros && `.${fraction.padEnd(zeros.length, "0")}`;
  return symbol + BigInt(whole.replaceAll(",", "")).toLocaleString("en-US") + point;
}

// Its own amounts; or else those within its lists and records, as on the unedited button.
function amountsIn(form) {
  const every = all("[data-zero]", form).filter((field) => !field.closest(".row:has(> .remove :checked)"));
  const own = every.filter((field) => !field.closest("fieldset"));
  return (own.length ? own : every).filter((field) => field.value || isEdited(field)).map(asMoney);
}

// Only the server can read an amount in another currency. It sends the form back, with the amount on the button.
function hasNewCurrency(form) {
  const codes = all("[data-currency]", form).map((field) => field.dataset.currency);
  return editedIn(form).some((field) => codes.includes(field.dataset.initial.trim().toUpperCase()));
}

function isAsServed(field) {
  if (field.type === "checkbox") return field.checked === field.defaultChecked;
  if (field.options) return [...field.options].every((option) => !option.defaultSelected || option.selected);
  return field.value === field.defaultValue;
}

function approval(form, button) {
  if (button.dataset.edited && all("[data-initial]", form).every(isAsServed)) return button.dataset.edited;
  const amounts = amountsIn(form);
  if (!amounts.length || !amounts.every(Boolean) || hasNewCurrency(form)) return "Approve with edits";
  return `Approve ${amounts.length > 3 ? `${amounts.length} amounts` : amounts.join(" and ")} with edits`;
}

function describe(form) {
  for (const details of all("details", form)) details.open ||= editedIn(details).length > 0;
  const hasEdits = editedIn(form).length > 0;
  for (const undo of all("[data-undo]", form)) undo.hidden = !hasEdits;
  for (const button of all("[data-unedited]", form)) {
    button.textContent = button.value = hasEdits ? approval(form, button) : button.dataset.unedited;
  }
  for (const button of all("[data-echo]", form)) {
    const typed = form.elements[button.dataset.echo].value.replaceAll("$", "").trim();
    button.textContent = button.dataset.words.replace("{}", typed || "…");
  }
}

function addRow(list) {
  const template = list.querySelector(":scope > template");
  const numbers = all(":scope > .row", list).map((row) => Number(row.dataset.number));
  const html = template.innerHTML.replaceAll(template.dataset.slot, Math.max(-1, ...numbers) + 1);
  template.insertAdjacentHTML("beforebegin", html);
  template.previousElementSibling.querySelector("[data-initial]").focus();
}

document.addEventListener("input", ({ target }) => target.form && describe(target.form));

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[data-add]")) addRow(target.closest("fieldset"));
  if (target.matches("[data-undo]")) {
    for (const field of editedIn(target.form)) {
      if (field.type === "checkbox") field.checked = false;
      else field.value = field.dataset.initial;
    }
    target.closest("details").firstElementChild.focus();
    describe(target.form);
  }
  // Edits are never folded out of sight.
  const folding = target.closest("details[open] > summary")?.parentElement;
  if (folding && editedIn(folding).length) event.preventDefault();
});

// A filter applies as soon as it is chosen, and keeps the focus on the page that follows.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-applies] select")) return;
  sessionStorage.focus = target.id;
  target.form.requestSubmit();
});
document.getElementById(sessionStorage.focus)?.focus();
sessionStorage.removeItem("focus");

// A browser may bring a page back with some of what was typed on it. It starts again as the server made it.
addEventListener("pageshow", ({ persisted }) => {
  const isBack = persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  for (const form of all("form[autocomplete=off]")) if (isBack) form.reset();
  for (const form of document.forms) describe(form);
});
