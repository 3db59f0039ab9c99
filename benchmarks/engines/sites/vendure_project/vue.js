// Vue Router with hash routes, cards that navigate by script, "Load more", and sizes as radio buttons.
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { createRouter, createWebHashHistory } from "vue-router";
import { buy, getProduct, getProducts, price, stock } from "./api.js";

const Category = {
  data: () => ({ items: [], total: null }),
  created() {
    this.more();
  },
  methods: {
    async more() {
      const { items, total } = await getProducts(this.$route.params.number, this.items.length, 4);
      this.items.push(...items);
      this.total = total;
    },
  },
  template: `<h1>{{ site.categories[$route.params.number] }}</h1>
    <div class="grid">
      <div class="card tap" v-for="one in items" :key="one.slug" @click="$router.push('/product/' + one.slug)">
        <img src="/picture.svg" width="220" height="220" alt=""><h3>{{ one.name }}</h3><p class="price">{{ price(one.variants[0]) }}</p>
      </div>
    </div>
    <p v-if="total === 0">Nothing here yet.</p>
    <button v-if="items.length < total" @click="more">Load more</button>`,
};

const Product = {
  data: () => ({ product: undefined, size: 0 }),
  async created() {
    this.product = await getProduct(this.$route.params.slug);
    if (this.product) document.title = `${this.product.name} | ${SITE.name}`;
  },
  template: `<h1 v-if="product === null">Page not found</h1>
    <div class="product" v-else-if="product">
      <img src="/picture.svg" width="420" height="420" :alt="product.name">
      <div>
        <h1>{{ product.name }}</h1>
        <p class="price">{{ price(product.variants[size]) }}</p>
        <p>{{ stock(product.variants[size]) }}</p>
        <p>SKU: {{ product.variants[size].sku }}</p>
        <div v-if="product.variants.length > 1">
          <p>Size</p>
          <label v-for="(one, at) in product.variants"><input type="radio" name="size" :value="at" v-model="size"> {{ one.name }} </label>
        </div>
        <p><button @click="buy(product.variants[size])">Add to basket</button></p>
        <h2>Description</h2>
        <div v-html="product.description"></div>
      </div>
    </div>`,
};

const routes = [
  { path: "/", component: { template: "<h1>Welcome</h1><p>{{ site.about[0] }}</p>" } },
  { path: "/about", component: { template: '<h1>About us</h1><p v-for="text in site.about">{{ text }}</p>' } },
  { path: "/category/:number", component: Category },
  { path: "/product/:slug", component: Product },
];
const app = createApp({
  template: `<header>
      <router-link to="/">{{ site.name }}</router-link>
      <nav><router-link v-for="(name, at) in site.categories" :to="'/category/' + at">{{ name }}</router-link></nav>
    </header>
    <main><router-view :key="$route.path" /></main>
    <footer><router-link to="/about">About us</router-link></footer>`,
});
Object.assign(app.config.globalProperties, { site: SITE, buy, price, stock });
app.use(createRouter({ history: createWebHashHistory(), routes })).mount("shop-app");
