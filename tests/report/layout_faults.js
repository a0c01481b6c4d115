// What a reader would see as broken on this page, at this width: a list of short descriptions.
() => {
  const LONGEST_WORD = 30;  // a longer run of letters without a space may break anywhere
  const SLACK = 1.5;  // pixels
  const faults = [], lines = [];
  const width = document.documentElement.clientWidth;
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  if (document.documentElement.scrollWidth > width) faults.push("sideways: the page scrolls");

  const ancestors = element => element ? [element, ...ancestors(element.parentElement)] : [];
  const rectangles = (node, from, to) => {
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()].filter(box => box.width > 0);
  };
  const add = (element, name, box, inset) => {
    const styles = ancestors(element).map(one => getComputedStyle(one));
    const frame = ancestors(element)[styles.findIndex(style => style.overflowX === "auto")];
    if (!frame && (box.left < -SLACK || box.right > width + SLACK)) faults.push(`sideways: ${name}`);
    const isFixed = styles.some(style => ["fixed", "sticky"].includes(style.position));
    lines.push({name, isFixed, frame, left: box.left, right: box.right, top: box.top + inset, bottom: box.bottom - inset});
  };

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode());) {
    if (!node.data.trim() || !node.parentElement.checkVisibility()) continue;
    // The boxes of neighbouring lines touch, so only the middle half of each counts.
    for (const box of rectangles(node, 0, node.length)) add(node.parentElement, node.data.trim().slice(0, 30), box, box.height / 4);
    for (const run of node.data.matchAll(/\S+/g)) {
      for (const word of run[0].length > LONGEST_WORD ? [] : run[0].matchAll(/\w[\w.,%]*\w/g)) {
        const from = run.index + word.index, boxes = rectangles(node, from, from + word[0].length);
        if (boxes.some(box => Math.abs(box.top - boxes[0].top) > box.height / 2)) faults.push(`split: ${word[0]}`);
      }
    }
  }
  for (const image of document.images) add(image, "an image", image.getBoundingClientRect(), 0);

  const across = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK;
  lines.sort((a, b) => a.top - b.top);
  lines.forEach((line, place) => {
    for (let next = place + 1; next < lines.length && lines[next].top < line.bottom; next++) {
      const other = lines[next];
      if (line.frame === other.frame && across(line, other)) faults.push(`overlap: ${line.name} | ${other.name}`);
    }
    // Whatever stays in place will cover all that scrolls by under it.
    if (line.isFixed && lines.some(other => !other.isFixed && across(line, other))) faults.push(`overlap: ${line.name} covers text`);
  });
  return [...new Set(faults)];
}
