// Builds elements. Children that are strings become text nodes, so no text is ever read as HTML.
opboard.define([], () => {
  const root = document.documentElement.dataset.root;
  const NUMBERS = new Intl.NumberFormat("en");

  // `kind` is a tag and its classes, such as "p.notice". Empty children are left out.
  function element(kind, ...children) {
    const [tag, ...classes] = kind.split(".");
    const made = document.createElement(tag);
    if (classes.length) made.className = classes.join(" ");
    fill(made, ...children);
    return made;
  }

  function fill(parent, ...children) {
    parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  }

  function button(label, onclick) {
    return Object.assign(element("button", label), { type: "button", onclick });
  }

  const anchor = (href, label) => Object.assign(element("a", label), { href });
  const pageLink = (path, label) => anchor(root + path, label);
  // An address that came with a report could be a script.
  const webLink = (url, label) => /^https?:\/\//i.test(url ?? "") && anchor(url, label);

  const number = (count) => NUMBERS.format(count);
  const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
  const status = (word) => element(`span.status.${word}`, word);

  // The text as a part of a regular expression.
  const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  function chip(label, count, pressed, onclick) {
    const made = button([element("strong", number(count)), ` ${label}`], onclick);
    made.setAttribute("aria-pressed", pressed);
    return made;
  }

  // Replaces a row of buttons, and keeps the keyboard's place in it.
  function refill(parent, children) {
    const focused = [...parent.children].indexOf(document.activeElement);
    fill(parent, children);
    parent.children[focused]?.focus();
  }

  function failure(error) {
    const reload = button("Reload the page", () => location.reload());
    const notice = element("p.notice", `${error.message} `, reload);
    notice.role = "alert";
    return notice;
  }

  return {
    element,
    fill,
    refill,
    button,
    chip,
    pageLink,
    webLink,
    number,
    plural,
    status,
    literally,
    failure,
  };
});
