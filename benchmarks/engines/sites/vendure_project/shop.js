// `node shop.js publish PORT` applies orders.json to the database in the working folder. With `serve`, it serves the
// shop's API, the files in public/, and the storefront's shell at any address that names no file.
const vendure = require("@vendure/core"), express = require("express"), fs = require("fs"), path = require("path");

const [command, port] = process.argv.slice(2), isNew = !fs.existsSync("db.sqlite");
const storefront = express.Router().use(express.static("public")).use((request, response, next) => {
  if (request.method !== "GET") return next();
  return path.extname(request.originalUrl) ? response.sendStatus(404) : response.sendFile(path.resolve("public/index.html"));
});
const config = {
  apiOptions: { hostname: "127.0.0.1", port: +port, middleware: [{ route: "/", handler: storefront, beforeListen: true }] },
  logger: new vendure.DefaultLogger({ level: vendure.LogLevel.Warn }),
  authOptions: { tokenMethod: "bearer" },
  paymentOptions: { paymentMethodHandlers: [] },
  customFields: { Product: [{ name: "category", type: "string" }] },
  dbConnectionOptions: { type: "sqljs", synchronize: isNew, database: isNew ? new Uint8Array() : fs.readFileSync("db.sqlite") },
};

async function publish() {
  const app = await vendure.bootstrap(config), orders = JSON.parse(fs.readFileSync("orders.json"));
  const context = () => app.get(vendure.RequestContextService).create({ apiType: "admin" });
  const [products, variants] = [app.get(vendure.ProductService), app.get(vendure.ProductVariantService)];
  const english = (fields) => [{ languageCode: "en", ...fields }];
  if (isNew) {
    await app.get(vendure.Populator).populateInitialData({
      defaultLanguage: "en", defaultZone: "Europe", countries: [{ name: "United Kingdom", code: "GB", zone: "Europe" }],
      taxRates: [{ name: "Zero", percentage: 0 }], shippingMethods: [], paymentMethods: [], collections: [],
    });
    const first = await context();
    await app.get(vendure.ChannelService).update(first, { id: first.channelId, defaultCurrencyCode: "GBP", availableCurrencyCodes: ["GBP"] });
  }
  const ctx = await context(), find = (id) => products.findOneBySlug(ctx, `item-${id}`);
  const offer = ({ price, stock }) => ({ price: Math.round(100 * price), stockOnHand: stock });
  for (const id of orders.removed) await products.softDelete(ctx, (await find(id)).id);
  for (const { id, name, category, paragraphs, variants: sizes } of orders.saved) {
    const known = await find(id);
    if (known) {
      const { items } = await variants.getVariantsByProductId(ctx, known.id);
      await variants.update(ctx, sizes.map((size) => ({ id: items.find(({ sku }) => sku === size.sku).id, ...offer(size) })));
      continue;
    }
    const description = paragraphs.map((text) => `<p>${text}</p>`).join("");
    const product = await products.create(ctx, { translations: english({ name, slug: `item-${id}`, description }), customFields: { category } });
    const group = await app.get(vendure.ProductOptionGroupService).create(ctx, { code: `size-${id}`, translations: english({ name: "Size" }) });
    const options = [];
    for (const size of sizes) {
      options.push(await app.get(vendure.ProductOptionService).create(ctx, group.id, { code: size.sku, translations: english({ name: size.name }) }));
    }
    await products.addOptionGroupToProduct(ctx, product.id, group.id);
    await variants.create(ctx, sizes.map((size, at) => (
      { productId: product.id, sku: size.sku, optionIds: [options[at].id], translations: english({ name: size.name }), ...offer(size) }
    )));
  }
  fs.writeFileSync("db.sqlite", app.get(vendure.TransactionalConnection).rawConnection.sqljsManager.exportDatabase());
  process.exit(0);
}

(command === "publish" ? publish() : vendure.bootstrap(config)).catch((error) => {
  console.error(error);
  process.exit(1);
});
