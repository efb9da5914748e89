/* The files of web/, which the build turns into strings. */
#pragma once

extern const char asset_svg_style[], asset_svg_script[];
extern const char asset_report_body[], asset_report_style[], asset_report_script[];
