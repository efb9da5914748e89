"""Names as people write them, from each scheme that compilers and runtimes mangle them by."""
import shutil

import pytest

from support.binaries import leaves, sampling, tool
from support.programs import symbols
from support.synthetic import Recording

CXX20 = """
template <bool B, class T> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <class T> concept small = sizeof(T) < 16;
template <class T, typename enable_if<sizeof(T) == 4, int>::type = 0> void with_enable_if(T) {}
template <small T> T with_concept(T t, void (*)(int)) { [t] {}(); return t; }
template <class T> requires(sizeof(T) > 1) void with_requires(T) {}
template <auto V> void with_auto() {}
namespace space { template <class T> struct box {
    template <small U> bool operator<(U) const { return true; }
    template <small U> box(U) {}
    void trailing() requires small<T> {}
}; }
int main(int c, char **) {
    with_enable_if(c); with_concept(c, nullptr); with_requires(c); with_auto<3>();
    space::box<long> b(c); b.trailing(); return b < 'c';
}
"""


def shown(folder, names, *options):
    """What `script` calls functions that have these names in a perf map."""
    (folder / "perf-7.map").write_text("".join(f"{0x1000 + i:x} 1 {name}\n" for i, name in enumerate(names)))
    recording = Recording()
    recording.mmap(7, 0x1000, 0x1000, "//anon")
    for i in range(len(names)):
        recording.sample(7, 0x1000 + i)
    return leaves(recording.write(folder / "perf.data"), *options)[0]


def test_clangs_cxx20(tmp_path):
    tool("clang++-19", "-std=c++20", "-x", "c++", "-", "-o", tmp_path / "program", input=CXX20)
    mangled = [name for name in symbols(tmp_path / "program") if name.startswith("_Z")]
    data = sampling(tmp_path / "program", mangled).write(tmp_path / "perf.data")
    assert sorted(leaves(data)[0]) == sorted([
        "with_enable_if<int, 0>", "with_concept<int>", "with_requires<int>", "with_auto<3>",
        "int with_concept<int>(int, void (*)(int))::'lambda'()::operator()", "space::box<long>::box<int>",
        "space::box<long>::operator<<char>", "space::box<long>::trailing"])
    assert leaves(data, "-v")[0] == tool("llvm-cxxfilt-19", *mangled).splitlines()


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_rust_beyond_ascii(tmp_path, monkeypatch):
    monkeypatch.delenv("HOME")  # rustup finds its toolchains there.
    tool("rustc", "-", "--crate-name=a", "--crate-type=lib", "--emit=obj", "-o", tmp_path / "a.o", input="""
        pub struct Größe; pub trait 量 { fn 𠀀(&self); }
        impl 量 for &Größe { fn 𠀀(&self) {} }
        pub fn größe() {}""")
    mangled = [name for name in symbols(tmp_path / "a.o") if name.startswith(("_Z", "_R"))]
    assert sorted(shown(tmp_path, mangled)) == ["<&a::Größe as a::量>::𠀀", "a::größe"]


def test_java_and_ocaml(tmp_path):
    names = {
        "Lshop/Cart$Line;total(ILjava/lang/String;[[DZ)J": "shop.Cart$Line.total(int, java.lang.String, double[][], "
                                                           "boolean)",
        "LCart;<init>()V": "Cart<init>()",
        "La/B;all(BCFJS[La/B;)[La/B;": "a.B.all(byte, char, float, long, short, a.B[])",
        "camlShop__Cart__total_271": "Shop.Cart.total_271",
        "camlShop__$3e$3e$3d_12": "Shop.>>=_12",
        "camlShop.total_5": "Shop.total_5",
        "camlShop__cut$2": "Shop.cut$2",
    }
    assert shown(tmp_path, names) == list(names.values())
    assert shown(tmp_path, names, "--no-demangle") == list(names)


def test_lookalikes_stay(tmp_path):
    names = ["caml_alloc", "caml", "Lookup", "La/B;::total", "La/B;f(I", "La/B;f(Q)V", "La/B;f()", "La/B;f()V more",
             "La/B;f([", "L;f()V", "_Z", "_ZE", "_Z3fooITk", "_GLOBAL__sub_I_main", "_Z" + "P" * 8000]
    assert shown(tmp_path, names) == names
