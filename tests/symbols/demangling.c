#include "support/harness.h"
#include "symbols/demangle.h"

static const char *const names[][2] = {
    {"_D3app4spinFZv", "app.spin"},
    {"_Dmain", "D main"},
    {"_D3std5stdio4File5closeMFNeZv", "std.stdio.File.close"},
    {"_D3app1S3getMxFPFiZvZi", "app.S.get"},
    {"_D3app__T3maxTiZQhFNaNbNiNfiiZi", "app.max!(int).max"},
    {"_D3app5outerFiZ7counteri", "app.outer(int).counter"},
    {"_D3app7counteri", "app.counter"},
    {"_DYNAMIC", "_DYNAMIC"},
    {"_ZN48_$LT$app..Stop$u20$as$u20$core..clone..Clone$GT$5clone17h0123456789abcdefE",
     "<app::Stop as core::clone::Clone>::clone"},
    {"_ZN3app14gr$uf6$$udf$en17h0123456789abcdefE", "app::größen"},
    {"_ZN3app29_$LT$a..$u65e5$$u20$as..b$GT$17h0123456789abcdefE", "app::<a::日 as::b>"},
    {"_ZN3app6a$u20$Ev", "app::a$u20$"},
};

TEST_EACH(a_name_is_demangled, LENGTH(names))
{
    assert_text(keep(demangle(names[_i][0])), names[_i][1]);
}
