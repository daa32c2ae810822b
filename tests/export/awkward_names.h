/* Names that mean something in JSON, HTML, folded stacks, a spreadsheet or a terminal. */
#pragma once

static const char *const awkward_names[] = {
    "say \"hi\" 'there' \\",
    "semi;colon 12",
    "two\nlines\r",
    "</script><!--",
    "<img src=x onerror=document.title='broken'>",
    "\033[31mred\177",
    "=1+2",
    "bad\xff\xc3(utf8",
    "__proto__",
    "r\xc3\xa9sum\xc3\xa9 \xe2\x80\xa8 \xf0\x9f\x94\xa5",
    "/*@script*/ marker",
};
