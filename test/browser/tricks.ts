/** Small pages that each hide a change, or fake one, in a way of their own. The thing to click is called "Go". */

const go = (script = "") => `<button id="go" onclick="${script}">Go</button>`;
const CLOCK = `<p id="clock"></p><script>const tick = () => clock.textContent = new Date().toISOString().slice(11, 19); tick(); setInterval(tick, 1000)</script>`;
const HOVER =
  "<style>#go{transition:background .1s}#go:hover{background:navy;color:#fff}#go:focus{outline:3px solid gold}</style>";
const rows = (count: number) =>
  Array.from({ length: count }, (_, n) => `<p>Paragraph ${n} of a long page, <a href="#${n}">with a link</a></p>`).join(
    "",
  );

/** Each with a part of what the change line must say. */
export const REAL: Record<string, [html: string, says: string]> = {
  "a change inside a noisy node": [
    `<p id="bar"></p>${go("items++; draw()")}<script>let items = 3, t = 0; const draw = () => bar.textContent = t + ' s, ' + items + ' items'; setInterval(() => { t++; draw() }, 150)</script>`,
    "4 items",
  ],
  "a change inside a noisy node whose first tick comes just before the click": [
    `<p id="bar">0 s, 3 items</p>${go("items++; draw()")}<script>let items = 3, t = 0, isOver; const draw = () => bar.textContent = t + ' s, ' + items + ' items'; onpointermove = () => isOver = true; setInterval(() => { if (isOver) { t++; draw() } }, 1)</script>`,
    "4 items",
  ],
  "words that a noisy node shows on its next tick": [
    `<p id="bar">0</p>${go("done = true")}<script>let t = 0, done; setInterval(() => bar.textContent = done ? 'Finished' : ++t, 30)</script>`,
    "Finished",
  ],
  "state drawn by a render loop": [
    `<p id="out"></p>${go("count++")}<script>let count = 0; (function draw() { out.textContent = 'Count ' + count; requestAnimationFrame(draw) })()</script>`,
    "Count 1",
  ],
  "a menu opened by focus": [
    `<style>ul{display:none}div:focus-within ul{display:block}</style><div>${go()}<ul><li>Rename</li><li>Delete</li></ul></div>`,
    "Rename",
  ],
  "a menu opened by hover": [
    `<style>nav{visibility:hidden}div:hover nav{visibility:visible}</style><div>${go()}<nav><a href="#a">Profile</a></nav></div>`,
    "appeared",
  ],
  "a layout-only change": [
    `<style>.grid{display:flex;gap:9px}</style><div id="list"><p>One</p><p>Two</p></div>${go("list.className = 'grid'")}`,
    "grid",
  ],
  "text that moves within its box": [
    `<style>.x7{padding-left:40px}</style><p id="item">Milk</p>${go("item.className = 'x7'")}`,
    '"+x7" (indent "40×0")',
  ],
  "an order set by CSS": [
    `<div style="display:flex"><p id="one">One</p><p>Two</p></div>${go("one.style.order = 2")}`,
    "order: 2",
  ],
  "a variable that a class sets, read by a style that is not compared": [
    `<style>i{font-variation-settings:"FILL" var(--fill,0)}.x3{--fill:1}</style><p id="row"><i>star</i></p>${go("row.className = 'x3'")}`,
    "font-variation-settings",
  ],
  "such a variable, set inline": [
    `<style>p{text-decoration:underline var(--line,red)}</style><p>Words</p>${go("document.body.style.setProperty('--line', 'blue')")}`,
    "--line: blue",
  ],
  "an icon font's glyph": [
    `<style>i::before{content:"\\e001"}.x3::before{content:"\\e002"}</style><p>Ada <i id="star"></i></p>${go("star.className = 'x3'")}`,
    'the icon of paragraph "Ada',
  ],
  "a sorted list": [`<ul id="list"><li>B</li><li>A</li></ul>${go("list.append(list.firstChild)")}`, "order"],
  "a list rendered again in another order": [
    `<ul id="list"><li>B</li><li>A</li></ul>${go("list.innerHTML = '<li>A</li><li>B</li>'")}`,
    "order",
  ],
  "a virtualised list": [
    `<div id="box" style="height:90px;overflow:auto"><div style="height:9000px"><div id="shown" style="position:sticky;top:0">Row 0</div></div></div>${go("box.scrollTop += 300")}<script>box.onscroll = () => shown.textContent = 'Row ' + box.scrollTop / 30</script>`,
    "Row 10",
  ],
  "a strip scrolled smoothly sideways": [
    `<div id="strip" style="width:200px;overflow:hidden"><p style="width:900px">Wide</p></div>${go("strip.scrollBy({ left: 20, behavior: 'smooth' })")}`,
    "20 across",
  ],
  "the page scrolled": [`${go("window.scrollTo(0, 900)")}${rows(60)}`, "scroll 0 → 900"],
  "a change far off screen": [
    `${go("far.textContent = 'Shipped'")}${rows(900)}<p id="far">Packed</p>${rows(300)}`,
    "Shipped",
  ],
  "a word added far off screen": [
    `${go("far.insertAdjacentHTML('beforeend', '<b>and shipped</b>')")}${rows(900)}<p id="far">Packed </p>${rows(300)}`,
    "and shipped",
  ],
  "the end of a long text": [`<p id="long">${"word ".repeat(400)}</p>${go("long.append('finis')")}`, "finis"],
  "a closed shadow root": [
    `<div id="host"></div><script>const root = host.attachShadow({ mode: 'closed' }); root.innerHTML = '<button>Go</button><b>1</b>'; root.firstChild.onclick = () => root.lastChild.textContent = 2</script>`,
    "text 1 → 2",
  ],
  "a sandboxed frame": [
    `<iframe sandbox="allow-scripts" srcdoc="<button onclick='this.after(&quot;Sent&quot;)'>Go</button>"></iframe>`,
    "Sent",
  ],
  "a clickable with no role": [
    `<div id="tile">Go</div><script>tile.addEventListener('click', () => tile.style.color = 'red')</script>`,
    "color: red",
  ],
  "a canvas": [`<canvas id="art"></canvas>${go("art.getContext('2d').fillRect(9, 9, 3, 3)")}`, "pixels"],
  "a canvas that is always redrawn": [
    `<canvas id="art"></canvas>${go("x = 50")}<script>let x = 0; const pen = art.getContext('2d'); setInterval(() => { pen.clearRect(0, 0, 300, 150); pen.fillRect(x, 0, 9, 9) }, 30)</script>`,
    "pixels",
  ],
  "an SVG path": [
    `<svg><path id="line" d="M0 0L50 50" stroke="red"/></svg>${go("line.setAttribute('d', 'M0 50L50 0')")}`,
    "M0 50L50 0",
  ],
  "an SVG fill": [`<svg><circle id="dot" cx="9" cy="9" r="9"/></svg>${go("dot.setAttribute('fill', 'red')")}`, "fill"],
  "an attribute of its own invention": [
    `${HOVER}<style>[mood=calm]{border-color:teal}</style>${go("this.setAttribute('mood', 'calm')")}`,
    "calm",
  ],
  "a class that is taken away": [
    `<style>.x9{font-weight:bold}</style><p id="mail" class="x9">Hello</p>${go("mail.className = ''")}`,
    "x9",
  ],
  "a class that styles a sibling": [`<style>.x1+p{color:red}</style>${go("this.className = 'x1'")}<p>Next</p>`, "x1"],
  "a custom property on the root": [
    `<p style="color:var(--ink)">Ink</p>${go("document.documentElement.style.setProperty('--ink', 'red')")}`,
    "--ink",
  ],
  "an edited style sheet": [
    `<style></style><p>Ink</p>${go("document.styleSheets[0].insertRule('p{color:red}')")}`,
    "rgb(255, 0, 0)",
  ],
  "an animation that stays": [
    `<p id="ink">Ink</p>${go("ink.animate({ opacity: 0.3 }, { duration: 90, fill: 'forwards' })")}`,
    "opacity",
  ],
  "a drawer that slides in": [
    `<style>aside{position:fixed;right:0;width:200px;transform:translateX(100%);transition:.3s}.x2{transform:none}</style><aside id="cart">Your cart</aside>${go("cart.className = 'x2'")}`,
    "Your cart",
  ],
  "a panel that unfolds": [
    `<div id="more" style="max-height:0;overflow:hidden"><p>Details</p></div>${go("more.style.maxHeight = '99px'")}`,
    "Details",
  ],
  "a panel that loses its `hidden` attribute": [
    `<p id="more" hidden>Details</p>${go("more.hidden = false")}`,
    'CHANGED: paragraph "Details" appeared (hidden true → false)',
  ],
  "two edits of one element": [
    `<style>.a{color:red}</style><button class="b" aria-pressed="false" onclick="this.ariaPressed = true; this.className = 'a'">Go</button>`,
    'button "Go" aria-pressed false → true, class "+a -b"',
  ],
  "a style that no snapshot holds": [
    `<style>.x3 b{rotate:180deg}</style>${HOVER}<p id="row"><b style="display:block">▲</b></p>${go("row.className = 'x3'")}`,
    'class "+x3" (rotate "180deg")',
  ],
  "such a style switched off, by two edits at once and a nested rule": [
    `<style>[data-a]{& .x4{letter-spacing:4px}}</style><div id="a" data-a><p id="b" class="x4">Wide</p></div>${go("delete a.dataset.a; b.className = ''")}`,
    "letter-spacing",
  ],
  "such a style in a shadow root": [
    `<div id="host"></div><script>const root = host.attachShadow({ mode: 'closed' }); root.innerHTML = '<style>li.x5::marker{color:red}</style><li>One</li><button>Go</button>'; const item = root.children[1]; item.className = 'x5'; root.lastChild.onclick = () => item.className = ''</script>`,
    "::marker color",
  ],
  "a class on the host of a shadow root": [
    `<p id="host"></p>${go("host.className = 'x6'")}<script>host.attachShadow({ mode: 'open' }).innerHTML = '<style>:host(.x6) b{color:red}</style><b>Ink</b>'</script>`,
    "+x6",
  ],
  "an attribute that a style prints": [
    `<style>p::after{content:attr(data-n)}</style><p id="cart" data-n="1">Cart</p>${go("cart.dataset.n = 2")}`,
    "data-n 1 → 2",
  ],
  "a custom state": [
    `<style>:state(on){color:red}</style><x-chip>Go</x-chip><script>customElements.define('x-chip', class extends HTMLElement { inner = this.attachInternals(); connectedCallback() { this.onclick = () => this.inner.states.add('on') } })</script>`,
    "rgb(255, 0, 0)",
  ],
  "swatches in another order": [
    `<div id="row"><p style="height:9px;background:red"></p><p style="height:9px;background:blue"></p></div>${go("row.append(row.firstChild)")}`,
    "order",
  ],
  "a field that is given the focus": [`<input id="q" aria-label="Search">${go("q.focus()")}`, "the focus moved to"],
  "a panel opened by its address": [
    `<style>p:not(:target){display:none}</style><a href="#terms">Go</a><p id="terms">Terms</p>`,
    '"Terms" appeared',
  ],
  "a box that is shown once it is not empty": [
    `<style>div:empty{display:none}</style>${go("box.innerHTML = '<p>Hello</p>'")}<div id="box"></div>`,
    '"Hello" appeared',
  ],
  "a box that goes once it is empty": [
    `<style>div:empty{display:none}</style>${go("box.textContent = ''")}<div id="box">Hello</div>`,
    "disappeared",
  ],
  "an id that a style sheet knows": [`<style>#lit{color:red}</style><p id="ink">Ink</p>${go("ink.id = 'lit'")}`, "lit"],
  "a word made bold": [`<p id="line">one two</p>${go("line.innerHTML = 'one <b>two</b>'")}`, "two"],
  "an empty block that pushes the rest down": [
    `${go("this.insertAdjacentHTML('afterend', '<div style=height:99px></div>')")}<p>Below</p>`,
    "div appeared",
  ],
  "a card moved to the next column": [
    `<div style="columns:2"><p><b id="card">Card</b></p><p id="next" style="break-before:column"></p></div>${go("next.append(card)")}`,
    '"Card" moved',
  ],
  "a popover": [`<button popovertarget="tip">Go</button><div id="tip" popover>Hello</div>`, "Hello"],
  "a dot that is removed": [
    `<p>Inbox <i id="dot" style="display:inline-block;width:8px;height:8px;background:red"></i></p>${go("dot.remove()")}`,
    "disappeared",
  ],
  "a progress bar": [`<progress id="bar" value="1" max="9"></progress>${go("bar.value = 5")}`, "value 1 → 5"],
  "a half-checked box": [`<input type="checkbox" id="box">${go("box.indeterminate = true")}`, "mixed"],
  "a chosen option": [`<select id="size"><option>S<option>M</select>${go("size.selectedIndex = 1")}`, '"M"'],
  "text marked with a highlight": [
    `<style>::highlight(hit){background:gold}</style><p id="line">one two</p>${go("const r = new Range(); r.setStart(line.firstChild, 4); r.setEnd(line.firstChild, 7); CSS.highlights.set('hit', new Highlight(r))")}`,
    "highlighted",
  ],
  "selected text": [`<input id="link" value="abc">${go("link.select()")}`, "selection"],
  "a validation bubble": ["<form><input required><button>Go</button></form>", "validation"],
  "a confirm": [go("confirm('Sure?')"), "Sure?"],
  "a download": [`<a href="data:text/plain,hi" download="notes.txt">Go</a>`, "notes.txt"],
  "a new tab": [`<a href="/elsewhere" target="_blank">Go</a>`, "elsewhere"],
  "a slow navigation": [`<a href="/elsewhere?delay=500">Go</a>`, "elsewhere"],
  "an answer after a long silence": [`${CLOCK}${go("setTimeout(() => this.after('Booked'), 1500)")}`, "Booked"],
  "an answer by XMLHttpRequest": [
    go("const x = new XMLHttpRequest(); x.onload = () => this.after('Loaded'); x.open('GET', '/?delay=500'); x.send()"),
    "Loaded",
  ],
  "an answer from a worker": [
    `${go("worker.postMessage(1)")}<script>const worker = new Worker('data:text/javascript,onmessage=()=>postMessage(1)'); worker.onmessage = () => go.after('Computed')</script>`,
    "Computed",
  ],
  "a label that changes back": [
    go("this.textContent = 'Copied'; setTimeout(() => this.textContent = 'Go', 900)"),
    "Copied",
  ],
};

export const DEAD: Record<string, string> = {
  "a fast counter": `<p id="n">0</p>${go()}<script>setInterval(() => n.textContent++, 40)</script>`,
  "a variable that only another part of the page reads": `<style>p{rotate:var(--turn,0deg)}</style><p>Words</p>${go("this.style.setProperty('--turn', '9deg')")}`,
  "a clock in a field": `<input id="now">${go()}<script>setInterval(() => now.value = Date.now(), 200)</script>`,
  "a clock in the title": `${go()}<script>setInterval(() => document.title = Date.now(), 200)</script>`,
  "a clock in a frame and in a shadow root": `<iframe srcdoc="<script>setInterval(() => document.body.textContent = Date.now(), 200)</script>"></iframe><p id="host"></p>${go()}<script>const root = host.attachShadow({ mode: 'closed' }); setInterval(() => root.innerHTML = '<b>' + Date.now() + '</b>', 200)</script>`,
  "a clock rendered through a message channel": `<p id="n">a</p>${go()}<script>const { port1, port2 } = new MessageChannel(); port1.onmessage = () => n.textContent += 'a'; setInterval(() => port2.postMessage(0), 600)</script>`,
  "a feed that grows": `${go()}<ul id="feed"></ul><script>setInterval(() => feed.insertAdjacentHTML('afterbegin', '<li>News ' + Math.random() + '</li>'), 250)</script>`,
  "a price that is polled": `<p id="price">a</p>${go()}<script>setInterval(async () => { await (await fetch('/?delay=50')).text(); price.textContent = Math.random() }, 600)</script>`,
  "a carousel": `<style>li{display:none}li.on{display:block}</style><ul id="ads"><li class="on">A</li><li>B</li><li>C</li></ul>${go()}<script>let n = 0; setInterval(() => { n++; [...ads.children].forEach((li, at) => li.className = at === n % 3 ? 'on' : '') }, 220)</script>`,
  "a strip that scrolls by itself": `<div id="strip" style="width:99px;overflow:hidden"><p style="width:9000px">Wide</p></div>${go()}<script>setInterval(() => strip.scrollLeft += 1, 100)</script>`,
  "a banner on a timer of its own": `${go("fetch('/?delay=900')")}<script>setTimeout(() => go.after('Subscribe!'), 2000)</script>`,
  "an animated canvas": `<canvas id="art"></canvas>${go()}<script>(function draw(t) { const pen = art.getContext('2d'); pen.fillStyle = 'hsl(' + t + ',90%,50%)'; pen.fillRect(0, 0, 99, 99); requestAnimationFrame(draw) })(0)</script>`,
  "a bar moved by a script": `<p id="bar" style="background:red;width:0">.</p>${go()}<script>(function draw(t) { bar.style.width = t / 9 % 400 + 'px'; requestAnimationFrame(draw) })(0)</script>`,
  "text that blinks by CSS": `<style>@keyframes b{50%{opacity:0}}</style><p style="animation:b .3s steps(1) infinite">Live</p>${HOVER}${go()}`,
  "a countdown on the target": `<button id="go">Go in <b id="n">999</b></button><script>setInterval(() => n.textContent--, 150)</script>`,
  "tracking beside hover styling": `${HOVER}${go("this.dataset.seen = Date.now(); this.classList.add('tracked')")}`,
  "hover styling by script": `<style>.lit{color:red}</style><button onmouseenter="this.className = 'lit'" onfocus="this.style.borderColor = 'red'">Go</button>`,
  "a pressed look": `<style>button:active{transform:scale(.9)}div:hover p{color:red}div:focus-within{background:#eee}</style><div>${go()}<p>Card</p></div>`,
  "a tooltip": `<style>span{display:none}button:hover+span{display:inline}</style>${go()}<span>Does nothing</span>`,
  "a ripple": go(
    "const r = document.createElement('span'); r.style = 'position:absolute;width:9px;height:9px;background:grey'; this.append(r); setTimeout(() => r.remove(), 300)",
  ),
  "a change to what is hidden": `<p id="log" hidden>0</p><p id="far" style="position:absolute;left:-999px">0</p><p id="clear" style="opacity:0">0</p>${go("log.textContent = far.textContent = document.all.clear.textContent = 1")}`,
  "the same text written again": `<p id="out">Ready</p>${CLOCK}${go("out.textContent = 'Ready'")}`,
  "a re-render with fresh class names": `<div id="app"></div><script>(function draw() { app.innerHTML = '<p class="c' + Math.random().toString(36).slice(2) + '">Hi</p><button>Go</button>'; app.lastChild.onclick = draw })()</script>${HOVER}`,
  "one class for another that looks the same": `<style>.a,.b{color:red}</style>${HOVER}<p id="ink" class="a">Ink</p>${go("ink.className = 'b'")}`,
  "a class whose rules match nothing here": `<style>.mouse dialog{background:red}</style>${HOVER}${go("document.body.className = 'mouse'")}`,
  "a class that only sets the cursor": `<style>.busy *{cursor:wait}</style>${HOVER}${go("document.body.className = 'busy'")}`,
  "an attribute that nothing reads": `${HOVER}${go("this.setAttribute('mood', 'calm')")}`,
  "a clock kept by a worker": `<p id="n">a</p>${go("setTimeout(() => {}, 900)")}<script>new Worker('data:text/javascript,setInterval(()=>postMessage(1),600)').onmessage = () => n.textContent += 'a'</script>`,
  "a ticker driven by an animation": `<style>@keyframes t{to{opacity:.5}}</style><p style="animation:t .3s infinite" onanimationiteration="this.textContent += 'a'">a</p>${go()}`,
  "a frame that is loaded again and again": `<iframe id="ad"></iframe>${go()}<script>setInterval(() => ad.srcdoc = 'Ad ' + Math.random(), 300)</script>`,
  "a fresh id beside hover styling": `<style>button:hover{color:red}</style>${go("this.id = 'b' + Date.now()")}`,
  "an empty wrapper": go("document.body.append(document.createElement('div')); localStorage.x = 1; console.log(1)"),
  "a link to #": `<a href="#">Go</a>`,
  "a handler that throws": go("nothing()"),
  "a disabled button": "<button disabled onclick=\"this.after('no')\">Go</button>",
  "a target that has to be scrolled to": `<style>.stuck{background:grey}</style><header id="bar" style="position:fixed">Top</header>${rows(60)}${go()}<script>onscroll = () => bar.className = 'stuck'</script>`,
};
