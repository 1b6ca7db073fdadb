// Every page works without this. It adds live updates, keys and the choice of theme.
const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Live updates: fetch the page again, and swap the regions that have changed.

const served = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));

function isInUse(region) {
  const selection = getSelection();
  const typing = region.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");
  return typing || (!selection.isCollapsed && region.contains(selection.anchorNode));
}

function swap(region, fresh) {
  const open = all("details[open][id]", region).map((details) => details.id);
  const scrolled = all(".canvas", region).map((canvas) => [canvas.id, canvas.scrollLeft]);
  const focused = region.contains(document.activeElement) && document.activeElement.closest("[id]").id;
  served.set(region.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
  const again = focused && document.getElementById(focused);
  if (again) (again.matches("details") ? again.firstElementChild : again).focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(document.body.dataset.refresh, { redirect: "error" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.status === 204) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  let complete = true;
  for (const region of all("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh) return location.reload();
    if (fresh.innerHTML === served.get(region.id)) continue;
    if (isInUse(region)) complete = false;
    else swap(region, fresh);
  }
  // The address names the version that we have, so it moves on only when all of that version is shown.
  if (!complete) return;
  if (page.body.dataset.refresh) document.body.dataset.refresh = page.body.dataset.refresh;
  else delete document.body.dataset.refresh;
}

async function keepFresh() {
  let took = 0;
  while (document.body.dataset.refresh) {
    // A page that is slow to make is asked for less often.
    await new Promise((wake) => setTimeout(wake, Math.max(document.body.dataset.every, took * 4)));
    if (document.hidden) continue;
    const began = performance.now();
    document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
    took = performance.now() - began;
  }
}

// Keys. None of them decides anything.

let leader = false;

function step(by) {
  const rows = all("[data-row]").filter((row) => row.offsetParent);
  let index = rows.indexOf(document.activeElement);
  if (index < 0) index = rows.findIndex((row) => row.ariaCurrent === "true");
  rows[Math.min(Math.max(index + by, 0), rows.length - 1)]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    for (const details of all(".confirm[open]")) {
      details.open = false;
      details.firstElementChild.focus();
    }
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const destination = leader && all("[data-go]").find((link) => link.dataset.go === event.key);
  leader = event.key === "g";
  if (destination) destination.click();
  else if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  else if (event.key === "/" && document.querySelector("[type=search]")) {
    event.preventDefault();
    document.querySelector("[type=search]").select();
  }
});

// The button says when it would approve something other than what is shown above it.

const approve = document.querySelector("[data-edited]");
const unedited = approve?.textContent;
const isEdited = (field) => field.value !== field.defaultValue;

// As the server will read it. `data-zero` is no money in the field's currency, such as $0.00.
function asMoney(field) {
  const [, symbol, zeros = ""] = field.dataset.zero.match(/^(.*?)0(?:\.(0+))?$/);
  const typed = field.value.replace(symbol.trim(), "").trim().match(/^(\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/);
  const [, whole, fraction = ""] = typed ?? [];
  if (!typed || fraction.length > zeros.length) return null;
  const point = zeros && `.${fraction.padEnd(zeros.length, "0")}`;
  return symbol + BigInt(whole.replaceAll(",", "")).toLocaleString("en-US") + point;
}

approve?.form.addEventListener("input", () => {
  const edited = all("[data-edits] :is(input, textarea)").filter(isEdited);
  const amounts = all("[data-edits] [data-zero]").map(asMoney);
  // Any other field may be the currency.
  const areKnown = edited.every((field) => field.dataset.zero) && amounts.every(Boolean);
  if (!edited.length) approve.textContent = unedited;
  else approve.textContent = areKnown ? `Approve ${amounts.join(" and ")} with edits` : approve.dataset.edited;
});

document.getElementById("theme")?.addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `corridor_theme=${root.dataset.theme}; path=${root.dataset.home}; max-age=31536000; samesite=lax`;
});

for (const current of all(":is(.menu, .queue) [aria-current=true]")) {
  const list = current.closest(".menu, .queue");
  list.scrollTop = current.offsetTop - list.clientHeight / 2;
}
for (const canvas of all(".canvas")) canvas.scrollLeft = (canvas.scrollWidth - canvas.clientWidth) / 2;

keepFresh();
