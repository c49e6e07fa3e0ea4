"use strict";
// Draws each element of the class "chart". Users' text is only ever drawn as SVG text: labels come
// from functions, never from templates, and tooltips are not HTML.

const INK = "#1b2430";
const FONT = 17;
// Okabe and Ito's colours, which people with colour blindness can tell apart.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5d6775"];
const PHASE_COLOURS = {
  grouping: "#cc79a7",
  java_encode: "#0072b2",
  transfer: "#f0e442",
  python_decode: "#e69f00",
  function: "#009e73",
  python_encode: "#d55e00",
  java_decode: "#56b4e9",
  waiting: "#7b6fb0",
  other: "#b4bcc8",
};

const brief = (value) => Number(value.toPrecision(3)).toLocaleString("en");
const whole = (value) => value.toLocaleString("en");

function scaled(step, units) {
  return (value) => {
    let unit = 0;
    for (; value >= step && unit < units.length - 1; unit++) value /= step;
    return value === 0 ? "0" : `${brief(value)} ${units[unit]}`;
  };
}

const nanos = scaled(1000, ["ns", "µs", "ms", "s"]);
const mebibytes = (bytes) => bytes / 2 ** 20;

function axis(type, name, formatter, more = {}) {
  return {
    type,
    name,
    nameLocation: "middle",
    nameGap: 36,
    nameTextStyle: { fontSize: FONT, color: INK },
    axisLabel: { fontSize: FONT, color: INK, hideOverlap: true, formatter },
    ...more,
  };
}

// The name stands above the axis, where labels of any width cannot reach it.
const upright = (...parts) => ({ ...axis(...parts), nameLocation: "end", nameGap: 18 });

function names(labels) {
  const axisLabel = { fontSize: FONT, color: INK, width: 360, overflow: "truncate", interval: 0 };
  return { type: "category", data: labels, inverse: true, axisTick: { show: false }, axisLabel };
}

const legend = (data) => ({ data, type: "scroll", top: 0, itemWidth: 18, textStyle: { fontSize: FONT - 1 } });
const tooltip = (formatter) => ({ renderMode: "richText", formatter });
const label = (position, formatter) => ({ show: true, position, formatter, fontSize: FONT, color: INK });

// A line across the whole plot, at a value of "xAxis" or "yAxis".
function limit(along, bytes, color) {
  const position = along === "xAxis" ? "start" : "end";
  return {
    silent: true,
    symbol: "none",
    lineStyle: { color, type: "dashed", width: 2 },
    label: label(position, () => `cap ${brief(mebibytes(bytes))} MiB`),
    data: [{ [along]: mebibytes(bytes) }],
  };
}

const CHARTS = {
  // Each bar: label, nanoseconds by phase, and the wall time's min, median and max.
  bill({ phases, bars }) {
    const used = phases.filter(({ key }) => bars.some((bar) => bar.phases[key] > 0));
    const length = (bar) => Object.values(bar.phases).reduce((sum, part) => sum + part, 0);
    const segments = used.map(({ key, name }) => ({
      type: "bar",
      name,
      stack: "bill",
      barWidth: 30,
      color: PHASE_COLOURS[key],
      data: bars.map((bar) => bar.phases[key] ?? 0),
      tooltip: tooltip((point) => `${name}: ${nanos(point.value)}`),
    }));
    const spreads = bars.map((bar, row) => ({
      type: "line",
      color: INK,
      symbol: "rect",
      symbolSize: [2, 14],
      silent: true,
      data: [[bar.min, row], [bar.max, row]],
    }));
    const medians = {
      type: "scatter",
      name: "Wall time",
      symbol: "diamond",
      symbolSize: 15,
      z: 5,
      itemStyle: { color: INK, borderColor: "#fff", opacity: 1 },
      data: bars.map((bar, row) => [bar.median, row]),
      tooltip: tooltip(({ dataIndex: i }) => `${nanos(bars[i].min)} to ${nanos(bars[i].max)}`),
    };
    const totals = {
      type: "scatter",
      silent: true,
      itemStyle: { color: "transparent", opacity: 1 },
      data: bars.map((bar, row) => [Math.max(bar.max, length(bar)), row]),
      label: { ...label("right", ({ dataIndex }) => nanos(bars[dataIndex].median)), fontWeight: 600 },
    };
    return {
      height: 105 + 46 * bars.length,
      grid: { left: 330, right: 90, top: 40, bottom: 60 },
      legend: legend([...used.map(({ name }) => name), medians.name]),
      xAxis: axis("value", "time for each row", nanos),
      yAxis: { ...names(bars.map((bar) => bar.label)), axisLabel: { ...names().axisLabel, width: 315 } },
      series: [...segments, ...spreads, medians, totals],
    };
  },

  // Each line: name, and rows a second for each batch size, null where no run lived.
  throughput({ sizes, lines }) {
    return {
      legend: legend(),
      xAxis: axis("category", "rows in a batch", undefined, { data: sizes.map(whole) }),
      yAxis: upright("value", "rows a second", whole),
      series: lines.map(({ name, values }) => ({
        type: "line",
        name,
        data: values,
        symbolSize: 12,
        lineStyle: { width: 3 },
        tooltip: tooltip((point) => `${name}: ${brief(point.value)} rows a second`),
      })),
    };
  },

  // Each cell: column, row, outcome and text.
  frontier({ sizes, rows, cells }) {
    const looks = { lived: "#a8e0c5", "lived, little headroom": "#f7e58b", killed: "#f2a083", failed: "#cfd5dd" };
    const width = Math.min(170, 700 / sizes.length);
    return {
      height: 110 + 56 * rows.length,
      grid: { top: 45 },
      legend: legend(),
      xAxis: axis("category", "rows in a batch", undefined, { data: sizes.map(whole) }),
      yAxis: names(rows),
      series: Object.entries(looks).map(([name, color]) => ({
        type: "scatter",
        name,
        symbol: "rect",
        symbolSize: [width, 46],
        silent: true,
        itemStyle: { color, opacity: 1 },
        label: label("inside", (point) => point.data.text),
        data: cells
          .filter((cell) => cell.outcome === name)
          .map(({ column, row, text }) => ({ value: [column, row], text })),
      })),
    };
  },

  // Each line: name, whether it was killed, and points of seconds and bytes.
  memory({ cap, lines }) {
    const series = lines.map(({ name, killed, points }) => {
      const data = points.map(({ seconds, bytes }) => ({ value: [seconds, mebibytes(bytes)], symbol: "none" }));
      if (killed && data.length) {
        Object.assign(data.at(-1), { symbol: "triangle", symbolSize: 16, label: label("top", () => "killed") });
      }
      return { type: "line", name, data, showAllSymbol: true, lineStyle: { width: 3 } };
    });
    const atCap = { type: "line", data: [[0, mebibytes(cap)]], symbol: "none", markLine: limit("yAxis", cap, INK) };
    return {
      grid: { right: 130 },
      legend: legend(lines.map(({ name }) => name)),
      xAxis: axis("value", "seconds since the workers started", brief),
      yAxis: upright("value", "MiB", whole),
      series: cap > 0 ? [...series, atCap] : series,
    };
  },

  // Each group: its key, and the bytes of a worker that holds it.
  groups({ idle, cap, groups }) {
    const bar = (name, color, data) => ({ type: "bar", name, color, data, stack: "worker", barWidth: 26 });
    const held = bar("The group", COLOURS[0], groups.map((group) => mebibytes(group.worker_bytes - idle)));
    held.label = label("right", ({ dataIndex }) => `${brief(mebibytes(groups[dataIndex].worker_bytes))} MiB`);
    const atCap = { type: "scatter", data: [[mebibytes(cap), 0]], symbolSize: 0, markLine: limit("xAxis", cap, COLOURS[5]) };
    return {
      height: 135 + 38 * groups.length,
      grid: { right: 100, top: 65 },
      legend: legend(),
      tooltip: { show: false },
      xAxis: axis("value", "estimated MiB", whole),
      yAxis: names(groups.map((group) => group.key)),
      series: [
        bar("An idle worker", PHASE_COLOURS.other, groups.map(() => mebibytes(idle))),
        held,
        ...(cap > 0 ? [atCap] : []),
      ],
    };
  },

  // Each side: label, and its rows that the other has and has not.
  overlap({ sides }) {
    const bar = (name, color, key) => ({
      type: "bar",
      name,
      color,
      stack: "rows",
      barWidth: 30,
      data: sides.map((side) => side[key]),
    });
    const alone = bar("Only here", COLOURS[5], "alone");
    alone.label = label("right", (point) => `${whole(point.value)} only here`);
    return {
      height: 200,
      grid: { right: 190, top: 40 },
      legend: legend(),
      tooltip: { show: false },
      xAxis: axis("value", "rows", whole, { minInterval: 1 }),
      yAxis: names(sides.map((side) => side.label)),
      series: [bar("In both", COLOURS[2], "shared"), alone],
    };
  },
};

for (const element of document.querySelectorAll(".chart")) {
  const { height = 420, grid = {}, ...option } = CHARTS[element.dataset.kind](JSON.parse(element.dataset.figures));
  element.style.height = `${height}px`;
  const chart = echarts.init(element, null, { renderer: "svg" });
  chart.setOption({
    animation: false,
    color: COLOURS,
    textStyle: { fontFamily: getComputedStyle(element).fontFamily },
    tooltip: { renderMode: "richText" },
    grid: { left: 30, right: 40, top: 75, bottom: 45, containLabel: !grid.left, ...grid },
    ...option,
  });
  addEventListener("resize", () => chart.resize());
}
