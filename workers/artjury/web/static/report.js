// A notice above the gallery: one line that changes, over a list of what needs a look.

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** The readers' messages name the command's options, which are fields of a dialog here. */
export const reworded = (text) => text.replaceAll("--encoding ", "").replaceAll("--file-column", "“The column that names the files”");

export class Report {
  #box = element("div", { className: "notice report" });
  #line = this.#box.appendChild(element("p"));
  #list = this.#box.appendChild(element("ul"));

  constructor() {
    const dismiss = { className: "plain", textContent: "×", ariaLabel: "Dismiss", onclick: () => this.#box.remove() };
    this.#box.append(element("button", dismiss));
    document.querySelector("#progress").append(this.#box);
  }

  say(text) {
    this.#line.textContent = text;
  }

  /** `action` is a label and what it does, once. */
  name(text, action) {
    const item = this.#list.appendChild(element("li", { textContent: reworded(text), dir: "auto" }));
    this.#box.classList.add("failed");
    if (!action) return;
    const onclick = () => (item.remove(), action.run());
    item.append(" ", element("button", { className: "plain", textContent: action.label, onclick }));
  }
}
