// The page of `squeeze graph --html`. The address holds the selection, so that Back works.
// Whatever comes from the repository reaches the page as a text node, never as markup.

/**
 * @typedef {{x: number, y: number, radius: number}} Circle
 * @typedef {{name: string, at: Circle, uses: [number, number][]}} Subsystem
 * @typedef {[file: number, why: string]} Link
 * @typedef {object} Source
 * @property {string} path
 * @property {boolean} test
 * @property {number | null} subsystem
 * @property {Circle | null} at
 * @property {string[]} defines
 * @property {Link[]} uses
 */

const LISTED = 100;
const USES = "#d9730d";
const USED_BY = "#1f6feb";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (byId("graph"));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {{subsystems: Subsystem[], files: Source[]}} Both have the most central first. */
const { subsystems, files } = JSON.parse(byId("data").textContent ?? "");
const users = files.map(() => /** @type {Link[]} */ ([]));
files.forEach((file, from) => file.uses.forEach(([to, why]) => users[to].push([from, why])));

const view = { x: 0, y: 0, scale: 1 };
let [file, subsystem] = [-1, -1];
/** @type {Map<number, number>} How far each file that depends on the selected one is from it. */
let impact = new Map();

/** @param {string} tag @param {...(string | Node)} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {string} hash @param {string} text @param {string} note */
const row = (hash, text, note) =>
  element("li", Object.assign(element("a", text), { href: hash }), element("small", note));
/** @param {Link} link */
const fileRow = ([at, note]) => row(`#f${at}`, files[at].path, note);
/** @param {[number, number | string]} link */
const subsystemRow = ([at, note]) => row(`#s${at}`, subsystems[at].name, `${note}`);
/** @param {(file: Source) => boolean} test @returns {Link[]} */
const filesWhere = (test) =>
  files.flatMap((it, at) => (test(it) ? [[at, `used by ${users[at].length}`]] : []));

/**
 * A list that grows on request, since it may have thousands of rows.
 * @template T @param {string} title @param {T[]} items @param {(item: T) => Node} toRow
 */
function section(title, items, toRow, open = true) {
  const [list, more] = [element("ul"), element("button", "More")];
  more.onclick = () => {
    list.append(...items.slice(list.children.length).slice(0, LISTED).map(toRow));
    more.hidden = list.children.length === items.length;
  };
  more.click();
  const made = element("details", element("summary", `${title} (${items.length})`), list, more);
  return Object.assign(made, { open, hidden: items.length === 0 });
}

function panel() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {string} text */
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  if (words.length > 0) {
    const paths = filesWhere((it) => matches(it.path));
    /** @type {Link[]} */
    const names = files.flatMap((it, at) =>
      it.defines.filter(matches).map((name) => /** @type {Link} */ ([at, name])),
    );
    if (paths.length + names.length === 0) return [element("p", "No file or definition matches.")];
    return [section("Files", paths, fileRow), section("Definitions", names, fileRow)];
  }
  if (files[file]) {
    /** @type {Link[]} */
    const far = [...impact].filter((it) => it[1] > 1).map(([at, steps]) => [at, `${steps} steps`]);
    return [
      element("h2", files[file].path),
      section("Defines", files[file].defines, (name) => element("li", name), false),
      Object.assign(section("Uses", files[file].uses, fileRow), { className: "uses" }),
      Object.assign(
        section(
          "Used by",
          users[file].filter(([at]) => !files[at].test),
          fileRow,
        ),
        { className: "users" },
      ),
      section(
        "Used indirectly by",
        far.filter(([at]) => !files[at].test),
        fileRow,
        false,
      ),
      section(
        "Tests that use it",
        users[file].filter(([at]) => files[at].test),
        fileRow,
        false,
      ),
    ];
  }
  if (subsystems[subsystem]) {
    /** @param {[number, number]} link */
    const counted = ([at, links]) => subsystemRow([at, `${links} links`]);
    const incoming = subsystems.flatMap((it, at) =>
      it.uses
        .filter(([to]) => to === subsystem)
        .map(([, links]) => /** @type {[number, number]} */ ([at, links])),
    );
    return [
      element("h2", subsystems[subsystem].name),
      Object.assign(section("Uses", subsystems[subsystem].uses, counted), { className: "uses" }),
      Object.assign(
        section(
          "Used by",
          incoming.sort((a, b) => b[1] - a[1]),
          counted,
        ),
        { className: "users" },
      ),
      section(
        "Files",
        filesWhere((it) => it.subsystem === subsystem),
        fileRow,
      ),
    ];
  }
  return [
    section("Hubs", filesWhere((it) => it.at !== null).slice(0, 10), fileRow),
    section("Subsystems", [...subsystems.keys()], (at) => subsystemRow([at, ""])),
  ];
}

/** @param {Circle} at @returns {[number, number]} */
const onScreen = (at) => [view.x + at.x * view.scale, view.y + at.y * view.scale];

/** @param {Circle} at @param {string} colour @param {number} opacity */
function disc(at, colour, opacity) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity }).beginPath();
  pen.arc(...onScreen(at), Math.max(1, at.radius * view.scale), 0, 2 * Math.PI);
  pen.fill();
}

/** @param {Circle | null} from @param {Circle | null} to @param {string} colour */
function line(from, to, colour, width = 1, opacity = 0.45) {
  if (!from || !to) return;
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity }).beginPath();
  pen.moveTo(...onScreen(from));
  pen.lineTo(...onScreen(to));
  pen.stroke();
}

function draw() {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  /** @param {number} at */
  const hue = (at) => `hsl(${at * 137.5} 55% 45%)`;
  subsystems.forEach((it, from) => {
    disc(it.at, hue(from), from === subsystem ? 0.3 : 0.1);
    it.uses.forEach(([to, links], order) => {
      const ends = /** @type {const} */ ([it.at, subsystems[to].at]);
      const thickness = Math.min(8, Math.sqrt(links) / 1.5);
      if (from === subsystem || to === subsystem)
        line(...ends, to === subsystem ? USED_BY : USES, thickness);
      else if (file < 0 && subsystem < 0 && order < 2) line(...ends, "#888", thickness, 0.25);
    });
  });
  files[file]?.uses.forEach(([to]) => line(files[file].at, files[to].at, USES));
  users[file]?.forEach(([from]) => line(files[file].at, files[from].at, USED_BY));
  const used = new Set(files[file]?.uses.map((it) => it[0]));
  files.forEach((it, at) => {
    const steps = impact.get(at);
    if (!it.at) return;
    if (file < 0) disc(it.at, hue(it.subsystem ?? 0), 0.9);
    else if (at === file || used.has(at)) disc(it.at, at === file ? "#111" : USES, 1);
    else disc(it.at, steps ? USED_BY : "#999", steps ? Math.max(0.25, 1 / steps) : 0.25);
  });

  /** @type {number[][]} */
  const taken = [];
  /** Writes above a circle, unless other text is there. @param {string} text @param {Circle} at @param {string} font */
  const label = (text, at, font) => {
    Object.assign(pen, {
      font,
      textAlign: "center",
      globalAlpha: 1,
      lineWidth: 3,
      lineJoin: "round",
      strokeStyle: "#fff",
      fillStyle: "#222",
    });
    const [x, y] = onScreen({ ...at, y: at.y - at.radius });
    if (x < 0 || y < 0 || x > width || y > height) return;
    const half = pen.measureText(text).width / 2 + 3;
    if (taken.some((it) => Math.abs(it[0] - x) < it[2] + half && Math.abs(it[1] - y) < 14)) return;
    taken.push([x, y, half]);
    pen.strokeText(text, x, y - 3);
    pen.fillText(text, x, y - 3);
  };
  /** @param {Source | undefined} it */
  const labelFile = (it) =>
    it?.at && label(it.path.split("/").pop() ?? "", it.at, "11px sans-serif");
  labelFile(files[file]);
  subsystems.forEach((it) => label(it.name, it.at, "bold 12px sans-serif"));
  files.filter((it) => it.at && it.at.radius * view.scale > 6).forEach(labelFile);
}

function select() {
  const [, kind, number] = /^#([fs])(\d+)$/.exec(location.hash) ?? [];
  [file, subsystem] = [kind === "f" && files[+number] ? +number : -1, kind === "s" ? +number : -1];
  impact = new Map(file < 0 ? [] : [[file, 0]]);
  for (const [at, steps] of impact) {
    for (const [user] of users[at]) if (!impact.has(user)) impact.set(user, steps + 1);
  }
  search.value = "";
  byId("panel").replaceChildren(...panel());
  byId("panel").scrollTo(0, 0);
  draw();
}

function fit() {
  /** @param {"x" | "y"} axis */
  const span = (axis) =>
    subsystems.flatMap(({ at }) => [at[axis] - at.radius, at[axis] + at.radius]);
  const [[left, right], [top, bottom]] = [span("x"), span("y")].map((it) => [
    Math.min(0, ...it),
    Math.max(1, ...it),
  ]);
  view.scale = Math.min(
    6,
    (0.88 * canvas.clientWidth) / (right - left),
    (0.92 * canvas.clientHeight) / (bottom - top),
  );
  view.x = (canvas.clientWidth - (left + right) * view.scale) / 2;
  view.y = (canvas.clientHeight - (top + bottom) * view.scale) / 2;
  draw();
}

/** The address and the name of what is under the pointer. @param {MouseEvent} event */
function pointedAt({ offsetX, offsetY }) {
  /** @param {{at: Circle | null}} it */
  const isHit = ({ at }) =>
    at &&
    Math.hypot(onScreen(at)[0] - offsetX, onScreen(at)[1] - offsetY) <= at.radius * view.scale + 1;
  const [dot, around] = [files.findIndex(isHit), subsystems.findIndex(isHit)];
  if (dot >= 0) return [`#f${dot}`, files[dot].path];
  return around >= 0 ? [`#s${around}`, subsystems[around].name] : ["#", ""];
}

let dragged = 0;
canvas.onpointerdown = () => (dragged = 0);
/** @param {PointerEvent} event */
canvas.onpointermove = (event) => {
  if (event.buttons === 0) return void (canvas.title = pointedAt(event)[1]);
  dragged += Math.hypot(event.movementX, event.movementY);
  Object.assign(view, { x: view.x + event.movementX, y: view.y + event.movementY });
  draw();
};
/** @param {MouseEvent} event */
canvas.onclick = (event) => dragged < 5 && (location.hash = pointedAt(event)[0]);
/** @param {WheelEvent} event */
canvas.onwheel = (event) => {
  event.preventDefault();
  const factor = event.deltaY < 0 ? 1.15 : 1 / 1.15;
  view.x = event.offsetX + (view.x - event.offsetX) * factor;
  view.y = event.offsetY + (view.y - event.offsetY) * factor;
  view.scale *= factor;
  draw();
};
search.oninput = () => byId("panel").replaceChildren(...panel());
byId("home").onclick = fit;
window.onhashchange = select;
window.onresize = fit;
fit();
select();
