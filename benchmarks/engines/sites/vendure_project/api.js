// What the storefronts ask of Vendure.
const FIELDS = "slug name description variants { id name sku priceWithTax currencyCode stockLevel }";

async function ask(query, variables) {
  const answer = await fetch("/shop-api", { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ query, variables }) });
  return (await answer.json()).data;
}
const inOrder = (product) => product && { ...product, variants: product.variants.sort((a, b) => a.id - b.id) };

export const getProduct = async (slug) => inOrder((await ask(`query($slug: String) { product(slug: $slug) { ${FIELDS} } }`, { slug })).product);
export async function getProducts(category, skip, take) {
  const options = { skip, take, sort: { id: "ASC" }, filter: { category: { eq: SITE.categories[category] } } };
  const { products } = await ask(`query($options: ProductListOptions) { products(options: $options) { totalItems items { ${FIELDS} } } }`, { options });
  return { total: products.totalItems, items: products.items.map(inOrder) };
}
export const buy = ({ id }) => ask("mutation($id: ID!) { addItemToOrder(productVariantId: $id, quantity: 1) { __typename } }", { id });
export const price = (variant) => (variant.priceWithTax / 100).toLocaleString("en-GB", { style: "currency", currency: variant.currencyCode });
export const stock = (variant) => (variant.stockLevel === "OUT_OF_STOCK" ? "Out of stock" : "In stock");
