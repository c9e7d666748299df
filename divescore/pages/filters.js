"use strict";

/* Sorts and filters the practice report's cards. `dives` is from viewer.html. */
{
  const form = document.getElementById("filters");
  const list = document.querySelector(".cards");
  const cards = [...list.children];
  const diveOrder = [...form.elements.dive.options].map((option) => option.value);
  const bands = {
    "": () => true,
    good: ({award}) => award !== null && award >= 7,
    fair: ({award}) => award !== null && award >= 5 && award < 7,
    poor: ({award}) => award !== null && award < 5,
    marked: ({marked}) => marked,
    unscored: ({award}) => award === null,
  };
  const orders = {
    filmed: () => 0,
    best: ({award}) => -(award ?? -1),
    worst: ({award}) => award ?? 11,
    diver: ({diver, dive}) => diver * diveOrder.length + diveOrder.indexOf(dive),
    dive: ({dive}) => diveOrder.indexOf(dive),
  };

  const apply = () => {
    const {diver, dive, band, order} = Object.fromEntries(new FormData(form));
    const wanted = (each) =>
      (diver === "*" || each.diver === Number(diver)) &&
      (dive === "*" || each.dive === dive) &&
      bands[band](each);
    const key = (card) => orders[order](dives[card.dataset.place]);
    for (const card of cards) card.hidden = !wanted(dives[card.dataset.place]);
    list.append(...[...cards].sort((a, b) => key(a) - key(b)));
    const shown = cards.filter((card) => !card.hidden).length;
    form.elements.count.value = shown < cards.length ? `${shown} of ${cards.length}` : "";
  };

  form.hidden = false;
  form.addEventListener("change", () => {
    apply();
    if (list.getBoundingClientRect().top < 0) document.getElementById("dives").scrollIntoView();
  });
  // A line of a diver's table shows those repetitions.
  document.addEventListener("click", ({target}) => {
    const {diver, dive} = target.closest("[data-diver]")?.dataset ?? {};
    if (!diver) return;
    form.reset();
    form.elements.diver.value = diver;
    form.elements.dive.value = dive;
    apply();
  });
  addEventListener("pageshow", apply); // a browser puts back the menus' choices on a reload
}
