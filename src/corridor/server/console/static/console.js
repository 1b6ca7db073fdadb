// Every page works without this. It adds live updates, keys and the choice of theme. Forms are in forms.js.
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

// Loading the page again leads to the sign-in page, and from there back here.
function signInAgain() {
  const typed = all("form[method=post] :is(input:not([type]), textarea)").some((it) => it.value !== it.defaultValue);
  delete document.body.dataset.refresh;
  if (!typed) return location.reload();
  document.querySelector("#signed-out a").href = location.pathname + location.search;
  document.getElementById("signed-out").hidden = false;
}

async function refresh() {
  const response = await fetch(document.body.dataset.refresh, { redirect: "manual" });
  if (response.type === "opaqueredirect" || response.status === 401) return signInAgain();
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
  document.body.dataset.every = page.body.dataset.every;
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

// A link is followed. A button only gets the focus, and a part of a form opens at its first field.
function reach(target) {
  if (target.matches("a")) return target.click();
  if (target.matches("details")) target.open = true;
  const field = target.querySelector("[data-zero]") ?? target.querySelector("[data-initial]") ?? target;
  field.focus();
  field.select?.();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    if (event.target.matches("input, textarea, select")) event.target.blur();
    for (const details of all(".confirm[open]")) {
      details.open = false;
      details.firstElementChild.focus();
    }
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const destination = leader && all("[data-go]").find((link) => link.dataset.go === event.key);
  const target = !leader && all("[data-key]").find((it) => it.dataset.key === event.key && it.checkVisibility({ visibilityProperty: true }));
  leader = event.key === "g";
  if (destination) destination.click();
  else if (target) {
    event.preventDefault();
    reach(target);
  } else if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  else if (event.key === "/" && document.querySelector("[type=search]")) {
    event.preventDefault();
    document.querySelector("[type=search]").select();
  }
});

document.getElementById("theme")?.addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `corridor_theme=${root.dataset.theme}; path=${root.dataset.home}; max-age=31536000; samesite=lax`;
});

// A list stays where it was from one page to the next, unless that leaves its current row out of sight.
for (const list of all(".menu, #queue")) {
  const current = list.querySelector("[aria-current=true]");
  list.scrollTop = sessionStorage[`scrolled-${list.id}`] ?? 0;
  const top = (current?.offsetTop ?? 0) - list.scrollTop;
  if (top < 0 || top + (current?.offsetHeight ?? 0) > list.clientHeight) list.scrollTop += top - list.clientHeight / 2;
  addEventListener("pagehide", () => (sessionStorage[`scrolled-${list.id}`] = list.scrollTop));
}
// A form that came back with a problem has the address of its action, which cannot be loaded again.
const address = document.body.dataset.address;
if (address && new URL(address, location).pathname !== location.pathname) history.replaceState(null, "", address);
for (const canvas of all(".canvas")) canvas.scrollLeft = (canvas.scrollWidth - canvas.clientWidth) / 2;

keepFresh();
