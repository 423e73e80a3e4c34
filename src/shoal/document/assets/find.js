// Name the mark under the pointer, and find one group in every table and figure at once.
// A figure is a picture. Beside it lies each mark's label, text and place, in per cent.
(() => {
  const REACH = 14; // How near the pointer must be to a mark, in CSS pixels.
  const MOST_RINGS = 50;

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function ring({ x, y }, className) {
    const made = element("span", { className });
    Object.assign(made.style, { left: `${x}%`, top: `${y}%` });
    return made;
  }

  function nameMarks({ picture, marks }) {
    const tip = element("span", { className: "shoal-tip", role: "tooltip", hidden: true });
    const drawn = marks.filter((mark) => mark.text);
    let pointed;
    const clear = () => {
      pointed?.remove();
      tip.hidden = true;
    };
    picture.onpointermove = picture.onpointerdown = ({ clientX, clientY }) => {
      const { left, top, width, height } = picture.getBoundingClientRect();
      const away = ({ x, y }) => Math.hypot(left + (x * width) / 100 - clientX, top + (y * height) / 100 - clientY);
      const nearest = drawn.reduce((best, mark) => (away(mark) < away(best) ? mark : best));
      clear();
      if (away(nearest) > REACH) return;
      picture.append((pointed = ring(nearest, "shoal-ring shoal-pointed")));
      tip.replaceChildren(element("strong", { textContent: nearest.label }), ` ${nearest.text}`);
      tip.hidden = false;
      const from = Math.min(clientX - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 4);
      Object.assign(tip.style, { left: `${Math.max(4, from)}px`, top: `${clientY - tip.offsetHeight - REACH}px` });
    };
    // A finger leaves as soon as it lifts, and its tip should stay to be read.
    picture.onpointerleave = ({ pointerType }) => pointerType === "touch" || clear();
    document.addEventListener("scroll", clear, { capture: true, passive: true });
    document.body.append(tip);
  }

  // A row names a group in one cell, or a level by its factor in the cell before.
  function namesIn([first, second, ...rest]) {
    const level = `${second}`.replace(/ \(base\)$/, "");
    return [first, second, ...rest.slice(0, 1), level, `${first} ${level}`].filter((cell) => typeof cell === "string");
  }

  function finder(figures) {
    const everyMark = figures.flatMap(({ marks }) => marks);
    const labels = [...new Set(everyMark.map((mark) => mark.label))];
    const input = element("input", { type: "search", autocomplete: "off" });
    const label = element("label", { textContent: "Find a group " });
    const next = element("button", { type: "button", textContent: "Show next", hidden: true });
    const status = element("span", { role: "status" });
    let visited = -1;

    input.oninput = () => {
      const wanted = input.value.trim().toLowerCase();
      const exact = labels.filter((name) => name.toLowerCase() === wanted);
      const names = exact.length || !wanted ? exact : labels.filter((name) => name.toLowerCase().includes(wanted));
      const found = new Set(names);
      for (const { picture, marks } of figures) {
        picture.querySelectorAll(".shoal-ring").forEach((old) => old.remove());
        // A group's first mark is its estimate.
        const first = new Map(marks.filter((mark) => found.has(mark.label)).reverse().map((mark) => [mark.label, mark]));
        picture.append(...[...first.values()].slice(-MOST_RINGS).map((mark) => ring(mark, "shoal-ring shoal-found")));
      }
      const matches = (row) => found.size > 0 && namesIn(row).some((name) => found.has(name));
      document.dispatchEvent(new CustomEvent("shoal-find", { detail: { matches } }));
      const only = names.length === 1 && everyMark.find((mark) => mark.label === names[0] && mark.text)?.text;
      const count = names.length === 1 ? names[0] : `${names.length.toLocaleString("en")} matches`;
      status.textContent = !wanted ? "" : only ? `${count}: ${only}` : names.length ? count : "No match";
      next.hidden = !names.length;
      form.classList.toggle("shoal-finding", wanted !== "");
      visited = -1;
    };

    const form = element("form", { className: "shoal-tools shoal-find", role: "search" });
    form.onsubmit = next.onclick = (event) => {
      event.preventDefault();
      const places = [...document.querySelectorAll(".shoal-picture, .shoal-table")]
        .flatMap((place) => place.querySelector(".shoal-found") ?? []);
      places[++visited % places.length]?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    };
    label.append(input);
    form.append(label, next, status);
    return form;
  }

  document.addEventListener("DOMContentLoaded", () => {
    const figures = [...document.querySelectorAll(".shoal-picture > script")].map((data) => ({
      picture: data.parentElement,
      marks: JSON.parse(data.textContent).map(([label, text, x, y]) => ({ label, text, x, y })),
    }));
    figures.forEach(nameMarks);
    if (figures.length) document.querySelector(".shoal-title")?.after(finder(figures));
  });
})();
