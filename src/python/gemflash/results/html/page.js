"use strict";

// Every chart is described in its element. Buttons are named one by one, as
// some of Plotly's own lead to its web site.
for (const element of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(element.dataset.chart);
  Plotly.newPlot(element, data, layout, {
    responsive: true,
    displaylogo: false,
    typesetMath: false,
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
    toImageButtonOptions: { format: "svg", filename: "chart" },
  });
}
