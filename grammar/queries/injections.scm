; `#offset!` leaves out the quotes of a plain string. OpenCL is highlighted as C.

(tasklet !language code: (raw_string (raw_text) @injection.content)
  (#set! injection.language "python"))
(tasklet !language code: (string) @injection.content
  (#match? @injection.content "^\"[^\"]")
  (#offset! @injection.content 0 1 0 -1)
  (#set! injection.language "python"))

(tasklet language: (identifier) @injection.language code: (raw_string (raw_text) @injection.content)
  (#any-of? @injection.language "python" "cpp" "systemverilog" "mlir"))
(tasklet language: (identifier) @injection.language code: (string) @injection.content
  (#any-of? @injection.language "python" "cpp" "systemverilog" "mlir")
  (#match? @injection.content "^\"[^\"]")
  (#offset! @injection.content 0 1 0 -1))

(tasklet language: (identifier) @_language code: (raw_string (raw_text) @injection.content)
  (#eq? @_language "opencl")
  (#set! injection.language "c"))
(tasklet language: (identifier) @_language code: (string) @injection.content
  (#eq? @_language "opencl")
  (#match? @injection.content "^\"[^\"]")
  (#offset! @injection.content 0 1 0 -1)
  (#set! injection.language "c"))

(code_statement code: (raw_string (raw_text) @injection.content)
  (#set! injection.language "cpp"))
(code_statement code: (string) @injection.content
  (#match? @injection.content "^\"[^\"]")
  (#offset! @injection.content 0 1 0 -1)
  (#set! injection.language "cpp"))
