showPage(DATA);
const rows = DATA.fields.map(fieldRow);
drawFields(rows);
fill($("fields"), [Object.assign(make("p", "note", sentences(DATA.site)), { id: "site" }), ...rows.map(({ node }) => node)]);
