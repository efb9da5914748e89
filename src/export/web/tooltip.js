// The note that follows the pointer over a picture.
/* global byId, clamp, element */
/* exported followWithTooltip */
"use strict";

const TOOLTIP_GAP = 14;

// describe gives the figures and the name of what is under the pointer, or nothing.
function followWithTooltip(picture, describe) {
  const tooltip = byId("tooltip");
  const fit = (pointer, size, room) => `${clamp(pointer + TOOLTIP_GAP, 0, room - size - TOOLTIP_GAP)}px`;

  picture.addEventListener("mouseleave", () => { tooltip.hidden = true; });
  picture.addEventListener("click", () => { tooltip.hidden = true; });
  picture.addEventListener("mousemove", (event) => {
    const [figures, name] = describe(event) || [];

    tooltip.hidden = !figures;
    if (figures) {
      tooltip.replaceChildren(element("p", "", figures), element("p", "name", name));
      // At the edge of the window it would be measured narrower than it can be.
      Object.assign(tooltip.style, { left: 0, top: 0 });
      Object.assign(tooltip.style, { left: fit(event.clientX, tooltip.offsetWidth, document.documentElement.clientWidth),
        top: fit(event.clientY, tooltip.offsetHeight, innerHeight) });
    }
  });
}
