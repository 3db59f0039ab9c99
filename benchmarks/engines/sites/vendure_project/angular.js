// Angular's router with paths, a pager of buttons that swaps the cards, and sizes as a row of buttons.
import "zone.js";
import "@angular/compiler";
import { Component, inject, signal } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { ActivatedRoute, RouterLink, RouterOutlet, provideRouter } from "@angular/router";
import { buy, getProduct, getProducts, price, stock } from "./api.js";

const PER_PAGE = 4;
class View {
  site = SITE;
  buy = buy;
  price = price;
  stock = stock;
}
const view = (selector, template, kind = class extends View {}) =>
  Component({ selector, template, standalone: true, imports: [RouterLink, RouterOutlet] })(kind);

const Category = view("shop-category", `<h1>{{ site.categories[number] }}</h1>
  <div class="grid">
    @for (one of items(); track one.slug) {
      <div class="card">
        <a [routerLink]="['/product', one.slug]"><img src="/picture.svg" width="220" height="220" alt=""><h3>{{ one.name }}</h3></a>
        <p class="price">{{ price(one.variants[0]) }}</p>
      </div>
    } @empty { <p>Nothing here yet.</p> }
  </div>
  <div class="pager">
    @for (at of pages(); track at) { <button [disabled]="at === page()" (click)="show(at)">{{ at + 1 }}</button> }
  </div>`, class extends View {
  items = signal([]);
  pages = signal([]);
  page = signal(0);
  watching = inject(ActivatedRoute).params.subscribe(({ number }) => ((this.number = number), this.show(0)));

  async show(page) {
    const { items, total } = await getProducts(this.number, page * PER_PAGE, PER_PAGE);
    this.items.set(items);
    this.page.set(page);
    this.pages.set([...Array(Math.ceil(total / PER_PAGE)).keys()]);
  }
});

const Product = view("shop-product", `@if (product(); as one) {
    <div class="product">
      <img src="/picture.svg" width="420" height="420" [alt]="one.name">
      <div>
        <h1>{{ one.name }}</h1>
        <p class="price">{{ price(one.variants[size()]) }}</p>
        <p>{{ stock(one.variants[size()]) }}</p>
        <p>SKU: {{ one.variants[size()].sku }}</p>
        @if (one.variants.length > 1) {
          <p>Size</p>
          <div>@for (each of one.variants; track each.id) { <button [class.selected]="$index === size()" (click)="size.set($index)">{{ each.name }}</button> }</div>
        }
        <p><button (click)="buy(one.variants[size()])">Add to basket</button></p>
        <h2>Description</h2>
        <div [innerHTML]="one.description"></div>
      </div>
    </div>
  } @else if (product() === null) { <h1>Page not found</h1> }`, class extends View {
  product = signal(undefined);
  size = signal(0);
  watching = inject(ActivatedRoute).params.subscribe(async ({ slug }) => this.product.set(await getProduct(slug)));
});

const routes = [
  { path: "", component: view("shop-home", "<h1>Welcome</h1><p>{{ site.about[0] }}</p>") },
  { path: "about", component: view("shop-about", "<h1>About us</h1> @for (text of site.about; track text) { <p>{{ text }}</p> }") },
  { path: "category/:number", component: Category },
  { path: "product/:slug", component: Product },
];
const shell = `<header>
    <a routerLink="/">{{ site.name }}</a>
    <nav>@for (name of site.categories; track name) { <a [routerLink]="['/category', $index]">{{ name }}</a> }</nav>
  </header>
  <main><router-outlet /></main>
  <footer><a routerLink="/about">About us</a></footer>`;
bootstrapApplication(view("shop-app", shell), { providers: [provideRouter(routes)] });
