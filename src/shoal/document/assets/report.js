// Tabs, printing, and tables that sort, search, page and export their full-precision values.
(() => {
  const PAGE = 25;
  const PAPER = 660; // The width of a printed page, in CSS pixels.
  const collator = new Intl.Collator("en", { numeric: true });

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = (textContent, onclick) => element("button", { type: "button", textContent, onclick });

  // A spreadsheet would run a label such as =1+1.
  function delimited(rows, separator) {
    const field = (value) => {
      if (typeof value !== "string") return value ?? "";
      const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
      return /["\r\n\t,;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    };
    return rows.map((row) => row.map(field).join(separator)).join("\r\n") + "\r\n";
  }

  function download(blob, name) {
    const link = element("a", { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  function workbook(rows) {
    const cell = (value) => (typeof value === "string" ? { value, type: String, format: "@" } : value);
    return writeXlsxFile(rows.map((row) => row.map(cell)), { stickyRowsCount: 1 }).toBlob();
  }

  // Blanks go last either way, and numbers before words.
  function compare(a, b, direction) {
    if (a === null || b === null) return (a === null) - (b === null);
    if (typeof a === "number" && typeof b === "number") return direction * (a - b);
    if (typeof a === "number" || typeof b === "number") return typeof a === "number" ? -1 : 1;
    return direction * collator.compare(a, b);
  }

  function enhance(box, { headings, values, footer, more }) {
    const table = box.querySelector("table");
    const body = table.tBodies[0];
    const heads = [...table.tHead.rows[0].cells];
    const written = [...body.rows];
    if (footer) table.createTFoot().append(...written.splice(-footer));
    const all = values.slice(0, values.length - footer).map((row, index) => ({
      row,
      node: written[index],
      cells: more[index - written.length],
    }));
    const long = all.length > PAGE + 5;
    const size = long ? PAGE : all.length;
    const status = element("span", { role: "status" });
    const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table" });
    let found = all;
    let page = 0;
    let isFound = () => false;

    const node = (item) =>
      (item.node ??= element("tr", {
        innerHTML: item.cells.map((cell, i) => `<td class="${heads[i].className}">${cell}</td>`).join(""),
      }));

    function show(items) {
      body.replaceChildren(...items.map(node));
      for (const item of items) item.node.classList.toggle("shoal-found", isFound(item.row));
    }

    function turn(to) {
      page = to;
      const first = page * size;
      const shown = found.slice(first, first + size);
      const focused = document.activeElement;
      show(shown);
      previous.disabled = page === 0;
      next.disabled = first + size >= found.length;
      if (!long) return;
      // A disabled button would drop the keyboard's place.
      if (focused.disabled) (focused === next ? previous : next).focus({ preventScroll: true });
      const [from, until, total] = [first + 1, first + shown.length, found.length].map((n) => n.toLocaleString("en"));
      status.textContent = found.length ? `Rows ${from} to ${until} of ${total}` : "No row matches";
    }

    function refresh() {
      const wanted = search.value.trim().toLowerCase();
      const text = (item) => (item.cells ?? [...item.node.cells].map((cell) => cell.textContent)).join("\n");
      found = all.filter((item) => !wanted || `${text(item)}\n${item.row[0]}`.toLowerCase().includes(wanted));
      turn(0);
    }

    const previous = button("Previous", () => turn(page - 1));
    const next = button("Next", () => turn(page + 1));
    search.oninput = refresh;
    addEventListener("beforeprint", () => show(all));
    addEventListener("afterprint", () => turn(page));
    // The page's own search marks rows, and turns to the first of them.
    document.addEventListener("shoal-find", ({ detail }) => {
      isFound = detail.matches;
      const first = found.findIndex((item) => isFound(item.row));
      turn(first < 0 ? page : Math.floor(first / size));
    });
    heads.forEach((head, column) => {
      const sorter = button("");
      sorter.append(...head.childNodes);
      head.append(sorter);
      head.onclick = () => {
        const direction = head.ariaSort === "ascending" ? -1 : 1;
        heads.forEach((other) => other.removeAttribute("aria-sort"));
        head.ariaSort = direction > 0 ? "ascending" : "descending";
        all.sort((a, b) => compare(a.row[column], b.row[column], direction));
        refresh();
      };
    });

    const rows = () => [headings, ...found.map((item) => item.row), ...values.slice(all.length)];
    const name = box.dataset.name;
    const copy = async () => {
      await navigator.clipboard.writeText(delimited(rows(), "\t"));
      said.textContent = "Copied";
    };
    const said = element("span", { role: "status" });
    const tools = element("div", { className: "shoal-tools" });
    if (long) {
      // Above the rows, so that neither moves when there are fewer of them.
      const pager = element("div", { className: "shoal-tools shoal-pager" });
      pager.append(search, previous, next, status);
      box.prepend(pager);
    }
    tools.append(
      said,
      button("Copy", () => copy().catch(() => (said.textContent = "This browser does not allow copying here"))),
      button("CSV", () => download(new Blob(["\ufeff", delimited(rows(), ",")], { type: "text/csv" }), `${name}.csv`)),
      button("Excel", async () => download(await workbook(rows()), `${name}.xlsx`)),
    );
    box.append(tools);
    turn(0);
  }

  // Whatever is wider than the page says so, and takes the keyboard so that it can be scrolled.
  const overflow = new ResizeObserver((changed) => {
    for (const box of new Set(changed.map(({ target }) => target.closest(".shoal-scroll")))) {
      const wide = box.scrollWidth > box.clientWidth + 1;
      box.previousElementSibling.hidden = !wide;
      if (wide) Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: "Scrolls sideways" });
      else for (const name of ["tabindex", "role", "aria-label"]) box.removeAttribute(name);
    }
  });

  function scrollable(box) {
    box.before(element("span", { className: "shoal-more", textContent: "Scroll sideways for more →", hidden: true }));
    overflow.observe(box);
    overflow.observe(box.firstElementChild);
  }

  // Paper cannot scroll, so a wide table or equation is scaled to fit.
  function fit(wide) {
    wide.style.width = "min-content";
    wide.style.setProperty("--fit", Math.min(1, PAPER / wide.scrollWidth));
    wide.style.width = "";
  }

  function tabs(list) {
    const all = [...list.children];
    all.forEach((tab, index) => {
      tab.onclick = () => {
        for (const other of all) {
          other.ariaSelected = other === tab;
          document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
        }
      };
      tab.onkeydown = ({ key }) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        const to = step && all.at((index + step) % all.length);
        to?.focus();
        to?.click();
      };
    });
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const data of document.querySelectorAll(".shoal-table > script")) {
      enhance(data.parentElement, JSON.parse(data.textContent));
    }
    // Quarto hides its contents on a phone.
    const contents = element("details", { className: "shoal-contents", innerHTML: "<summary>Contents</summary>" });
    for (const link of document.querySelectorAll("#TOC > ul > li > a")) {
      contents.append(element("a", { href: link.hash, textContent: link.textContent }));
    }
    document.querySelector(".shoal-title")?.after(contents);
    document.querySelectorAll(".shoal-tabs").forEach(tabs);
    for (const equation of document.querySelectorAll('math[display="block"]')) {
      const box = element("span", { className: "shoal-scroll" });
      equation.replaceWith(box);
      box.append(equation);
    }
    document.querySelectorAll(".shoal-scroll").forEach(scrollable);
    addEventListener("beforeprint", () => {
      document.querySelectorAll(".shoal-scroll > :is(table, math)").forEach(fit);
      for (const code of document.querySelectorAll("details.code-fold:not(.shoal-drawn)")) code.open = true;
    });
  });
})();
