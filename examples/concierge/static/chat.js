// Draws what the server sends. Everything goes in as text, and cards come from `products` alone.

/** @typedef {{id: string, title: string, facts: {value: string | null, checked: string | null}[]}} Product */
/** @typedef {{text: string, products: Product[], recommended_product_id: string | null}} Done */
/**
 * @typedef {{outcome: string} & (
 *   | {kind: "search", found?: number}
 *   | {kind: "check", readings: {of: string, at: string | null}[]}
 *   | {kind: "action", action: string, lacks: string[], receipt?: string}
 * )} Step
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const switches = [...find("fieldset").querySelectorAll("input")];
const events = new EventSource("/events");
/** @type {Record<string, string>} */
const CHECKS = {
  allowed: "Checked with the shop.",
  refused: "The shop could not confirm this.",
  failed: "I could not check this with the shop.",
};
/** @type {Record<string, string>} */
const WAITS = { assistant: "Looking into it…", owner: "Waiting for the shop to confirm. I will answer here." };

/** @type {(tag: string, className: string, ...content: (string | Node)[]) => HTMLElement} */
function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

/** @type {<Data>(event: string, draw: (data: Data) => void) => void} */
function on(event, draw) {
  events.addEventListener(event, (message) => draw(JSON.parse(message.data)));
}

/** @param {...HTMLElement} parts */
function append(...parts) {
  find("#chat").append(...parts);
  find("form").scrollIntoView({ block: "nearest" });
}

/** @type {(path: string, body: object) => Promise<boolean>} */
async function post(path, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => null);
  if (!response?.ok) find("#problem").textContent = "That did not reach the shop. Reload the page.";
  return Boolean(response?.ok);
}

/** @type {(step: Step) => string} */
function describe(step) {
  switch (step.kind) {
    case "search":
      return step.outcome === "failed" ? "I could not search the shop." : `Searched the shop: ${step.found} found.`;
    case "check": {
      const readings = step.readings.map(({ of, at }) =>
        at ? `${of}: confirmed on ${new Date(at).toLocaleDateString()}.` : `${of}: not confirmed yet.`,
      );
      return [CHECKS[step.outcome], ...readings].join(" ");
    }
    case "action": {
      if (step.receipt) return `${step.action}: done. Your reference is ${step.receipt}.`;
      const labels = switches.filter((each) => step.lacks.includes(each.value)).map(labelOf);
      return `${step.action}: not done.${labels.length ? ` Switch on ${labels.join(" and ")} to allow it.` : ""}`;
    }
  }
}

/** @param {HTMLInputElement} input */
const labelOf = (input) => `“${input.parentElement?.textContent?.trim()}”`;

/** @type {(product: Product, isRecommended: boolean) => HTMLElement} */
function card({ title, facts }, isRecommended) {
  const lines = facts.map((fact) =>
    element("p", "", `${fact.value} `, element("small", "", `checked ${fact.checked}`)),
  );
  const badge = isRecommended ? [element("p", "recommended", "Recommended")] : [];
  return element("article", "product", ...badge, element("h2", "", title), ...lines);
}

on("asked", (/** @type {{text: string}} */ { text }) => append(element("p", "asked", text)));
on("step", (/** @type {Step} */ step) => append(element("p", "step", describe(step))));
on("done", (/** @type {Done} */ { text, products, recommended_product_id }) =>
  append(element("p", "said", text), ...products.map((each) => card(each, each.id === recommended_product_id))),
);
on("waiting", (/** @type {{for: string[]}} */ waiting) => {
  find("#waiting").textContent = waiting.for.map((whom) => WAITS[whom]).join(" ");
});
on("cart", (/** @type {Record<string, number>} */ cart) =>
  find("#cart").replaceChildren(...Object.entries(cart).map(([title, n]) => element("li", "", `${n} × ${title}`))),
);
on("permissions", (/** @type {{permissions: string[], problem: string}} */ { permissions, problem }) => {
  for (const each of switches) Object.assign(each, { checked: permissions.includes(each.value), disabled: false });
  find("#problem").textContent = problem;
});

find("fieldset").addEventListener("change", () => {
  // Until the server has said what now holds.
  for (const each of switches) each.disabled = true;
  post("/permissions", { permissions: switches.filter((each) => each.checked).map((each) => each.value) });
});
find("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (find("input[name=text]"));
  const text = field.value;
  field.value = "";
  if (!(await post("/say", { text }))) field.value = text;
});
