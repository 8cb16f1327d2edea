/** The demo's shop. Opening "Delivery options" changes an attribute and the look of the page, but none of its words. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const SHOP_TASK =
  'Click "Add to basket". Click "Checkout". Click "Delivery options". ' +
  'Click "Express". Click "Place order". Answer "Ordered, with express delivery."';

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Fern &amp; Flint</title>
<link rel="icon" href="data:,">
<style>
  body { margin: 0; font: 17px/1.5 system-ui, sans-serif; color: #22302a; background: #f4f1ea }
  header { padding: 16px 32px; font-weight: 700; color: #fff; background: #24453a }
  main { max-width: 560px; margin: 32px auto; padding: 8px 32px 24px; border-radius: 12px; background: #fff }
  button { font: inherit; padding: 8px 12px; border: 1px solid #b9c2bc; border-radius: 6px; background: #fff }
  .disclosure { display: flex; width: 100%; justify-content: space-between; align-items: center }
  .disclosure i { border: 6px solid transparent; border-left-color: #24453a }
  .disclosure.open { background: #e3efe8 }
  .disclosure.open i { transform: rotate(90deg) }
  .choices { padding: 12px; opacity: .35; pointer-events: none }
  .open + .choices { opacity: 1; pointer-events: auto }
  .choices label { display: block }
  .primary { color: #fff; background: #24453a }
</style>
<header>Fern &amp; Flint</header>
<main id="product">
  <h1>Wool blanket</h1>
  <p>Undyed, 130 by 180 cm. 62.00</p>
  <button id="add">Add to basket</button>
  <button id="pay" class="primary">Checkout</button>
</main>
<main id="checkout" hidden>
  <h1>Checkout</h1>
  <p>One wool blanket, 62.00, to Oslo.</p>
  <button id="delivery" class="disclosure" aria-expanded="false">Delivery options<i></i></button>
  <div class="choices">
    <label><input type="radio" name="speed" value="standard" checked> Standard</label>
    <label><input type="radio" name="speed" value="express"> Express</label>
  </div>
  <button id="order" class="primary">Place order</button>
  <p id="receipt" role="status"></p>
</main>
<script>
  add.onclick = () => (add.textContent = "In your basket");
  pay.onclick = () => ([product.hidden, checkout.hidden] = [true, false]);
  delivery.onclick = () => delivery.setAttribute("aria-expanded", delivery.classList.toggle("open"));
  order.onclick = () => {
    const speed = document.querySelector(":checked").value;
    receipt.textContent = \`Thank you. Your order goes to Oslo by \${speed} delivery.\`;
    order.disabled = true;
  };
</script>
</html>`;

export async function serveShop(): Promise<{ url: string; close(): void }> {
  const server = createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(PAGE));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}/`, close: () => server.close().closeAllConnections() };
}
