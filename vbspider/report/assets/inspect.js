showPage(DATA);
showFields(DATA.fields);
