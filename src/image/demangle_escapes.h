/* The schemes that no library reads for us. Each result is the caller's to free. */
#pragma once

/* "Lp/Class;method(I)V", as a JVM's profiling agent writes it. NULL for anything else. */
char *demangle_java(const char *name);
/* "camlModule__function_12". NULL for anything else. */
char *demangle_ocaml(const char *name);
/* Finishes a legacy Rust name in which libiberty stopped at a character beyond ASCII. */
char *demangle_rust_escapes(const char *name);
