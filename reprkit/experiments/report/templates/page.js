// Sorts a table by the column whose heading is clicked.
for (const button of document.querySelectorAll(".sortable th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement, table = heading.closest("table");
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const number = (row) => parseFloat(text(row).replace(/[,<%]/g, "")) || 0;
    const order = heading.classList.contains("words")
      ? (a, b) => text(a).localeCompare(text(b), undefined, { numeric: true })
      : (a, b) => number(a) - number(b);
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => sign * order(a, b)));
  });
}

// Shows a point's title at once, also on touch, and lifts the others of its group.
const tip = document.getElementById("tip");
for (const title of document.querySelectorAll("svg use > title")) {
  const point = title.parentElement, chart = point.ownerSVGElement;
  const show = (event, shown) => {
    chart.classList.toggle("pointed", shown);
    point.parentElement.classList.toggle("lifted", shown);
    tip.hidden = !shown;
    tip.textContent = title.textContent;
    tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
  };
  point.addEventListener("mouseenter", (event) => show(event, true));
  point.addEventListener("mouseleave", (event) => show(event, false));
}
