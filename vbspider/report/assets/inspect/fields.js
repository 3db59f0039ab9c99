// A field's row, which opens to its whole value and its best candidates.
const sentences = (texts) => texts.map((text) => `${text}.`).join(" ");

function candidateRow({ value, written, score, standing, verdict, reasons, passages, boxes }) {
  const why = make("div", "", make("strong", verdict === "Chosen" ? "good" : "", verdict), reasons.length ? `: ${reasons.join("; ")}.` : ".");
  const as = Boolean(written) && written !== value && make("span", "source", `  written “${written}”`);
  const row = make("div", "candidate", make("div", "whole", value, as), meter(score), make("div", "source", `${standing}.`), why);
  return linked(row, [...boxesOf(passages), ...boxes]);
}

function fieldRow(field) {
  const row = make("summary", "field", make("code", "", field.name),
    make("span", field.value ? "value" : "value none", field.value.slice(0, 300) || "empty"),
    make("span", "source", field.source, field.alone !== null && make("b", "", " by site")), meter(field.confidence));
  const isRepeated = field.candidates[0]?.value === field.value || field.value.length < 20;
  const node = make("details", "", row, Boolean(field.value) && !isRepeated && make("p", "whole", field.value),
    field.raw && make("p", "note", `The page says: ${field.raw}`), field.site.length > 0 && make("p", "note", sentences(field.site)),
    field.alone !== null && make("p", "whole source", field.alone ? `Read alone, the page gives: ${field.alone}` : "Read alone, the page gives none."),
    field.candidates.map(candidateRow),
    !field.value && !field.candidates.length && make("p", "note", "The page offers no candidate for it."));
  return { name: field.name, row, node, boxes: [...boxesOf(field.passages), ...field.boxes], passages: field.passages };
}
