showPage(DATA);
const rows = DATA.fields.map(fieldRow);
drawFields(rows);
fill($("fields"), rows.map(({ node }) => node));
