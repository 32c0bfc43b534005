// Ties a page's form to its address, and both to the function that shows the view.
opboard.define(["dom", "address", "data"], (dom, address, data) => {
  // `choices` are pairs of value and label. A value from an old link stays visible as a choice.
  function offer(select, choices, value) {
    if (select.choices !== choices) {
      select.choices = choices;
      select.replaceChildren();
      for (const [key, label] of choices) select.add(new Option(label, key));
    }
    if (!choices.some(([key]) => key === value)) {
      select.choices = null;
      select.add(new Option(value, value));
    }
    select.value = value;
  }

  // `prepare(board, change)` gives the function that shows a state. While that works, the page is
  // marked busy; `isCurrent()` tells it whether a newer state has taken over in the meantime.
  async function start(page, prepare, resets = {}) {
    const form = page.querySelector("form");
    const fail = (error) => dom.fill(page, dom.failure(error));
    let show;
    let newest = 0;

    async function update() {
      const turn = ++newest;
      const isCurrent = () => turn === newest;
      page.ariaBusy = true;
      await show(address.read(), isCurrent).catch(fail);
      if (isCurrent()) page.ariaBusy = false;
    }

    function change(changes, field) {
      address.write({ page: "", open: "", ...changes }, field);
      update();
    }

    try {
      show = prepare(await data.board(), change);
    } catch (error) {
      fail(error);
      return;
    }
    form.addEventListener("submit", (event) => event.preventDefault());
    // Typing, or stepping through a menu with keys, makes one entry in the history.
    let isByKey = false;
    form.addEventListener("keydown", () => (isByKey = true));
    for (const type of ["pointerdown", "focusout"])
      form.addEventListener(type, () => (isByKey = false));
    form.addEventListener("input", ({ target: { name, value, type } }) => {
      change({ ...resets[name], [name]: value }, (isByKey || type === "search") && name);
    });
    form.querySelector("fieldset").disabled = false;
    address.follow(update);
  }

  return { offer, start };
});
