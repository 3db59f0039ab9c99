// React Router with paths, a virtual list from react-window in a panel of its own, and sizes in a menu.
import React, { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useParams } from "react-router-dom";
import { FixedSizeList } from "react-window";
import { buy, getProduct, getProducts, price, stock } from "./api.js";

function useAnswer(ask, key) {
  const [answer, setAnswer] = useState();
  useEffect(() => void ask().then(setAnswer), [key]);
  return answer;
}

function Category() {
  const { number } = useParams(), items = useAnswer(() => getProducts(number, 0, 100), number)?.items;
  const Row = ({ index, style }) => (
    <div className="row" style={style}>
      <img src="/picture.svg" width="180" height="180" alt="" />
      <div><h3><Link to={`/product/${items[index].slug}`}>{items[index].name}</Link></h3><p className="price">{price(items[index].variants[0])}</p></div>
    </div>
  );
  if (!items) return <p>Loading…</p>;
  return <>
    <h1>{SITE.categories[number]}</h1>
    {items.length ? <FixedSizeList height={640} itemCount={items.length} itemSize={220} overscanCount={1}>{Row}</FixedSizeList> : <p>Nothing here yet.</p>}
  </>;
}

function Product() {
  const { slug } = useParams(), product = useAnswer(() => getProduct(slug), slug), [size, setSize] = useState(0);
  if (!product) return product === null ? <h1>Page not found</h1> : <p>Loading…</p>;
  const variant = product.variants[size];
  document.title = `${product.name} | ${SITE.name}`;
  return (
    <div className="product">
      <img src="/picture.svg" width="420" height="420" alt={product.name} />
      <div>
        <h1>{product.name}</h1>
        <p className="price">{price(variant)}</p>
        <p>{stock(variant)}</p>
        <p>SKU: {variant.sku}</p>
        {product.variants.length > 1 && <label>Size <select value={size} onChange={(event) => setSize(+event.target.value)}>
          {product.variants.map(({ name }, at) => <option key={at} value={at}>{name}</option>)}
        </select></label>}
        <p><button onClick={() => buy(variant)}>Add to basket</button></p>
        <h2>Description</h2>
        <div dangerouslySetInnerHTML={{ __html: product.description }} />
      </div>
    </div>
  );
}

createRoot(document.querySelector("shop-app")).render(
  <BrowserRouter>
    <header><Link to="/">{SITE.name}</Link><nav>{SITE.categories.map((name, at) => <Link key={at} to={`/category/${at}`}>{name}</Link>)}</nav></header>
    <main>
      <Routes>
        <Route path="/" element={<><h1>Welcome</h1><p>{SITE.about[0]}</p></>} />
        <Route path="/about" element={<><h1>About us</h1>{SITE.about.map((text) => <p key={text}>{text}</p>)}</>} />
        <Route path="/category/:number" element={<Category />} />
        <Route path="/product/:slug" element={<Product />} />
      </Routes>
    </main>
    <footer><Link to="/about">About us</Link></footer>
  </BrowserRouter>,
);
