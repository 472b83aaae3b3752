" Mesa's NIR as 26.2, 24.0 and 22.3 print it, and nirtext's tests.
" Operations are known by their place, so a new Mesa needs no change here.
if exists('b:current_syntax')
  finish
endif

syntax keyword nirStructure impl block decl_function decl_var decl_reg
syntax keyword nirFlow if else loop break continue return halt goto call
syntax keyword nirMark con div
syntax keyword nirBoolean true false
syntax match nirHeader /^[a-z][a-z0-9_.-]*\ze:/
syntax match nirNumber /-\=\<\(0x\x\+\|\d\+\(\.\d*\)\=\(e[+-]\=\d\+\)\=\)\>/
syntax match nirSize /\<\(vec\d\+ \+\)\=\d\+\(x\d\+\)\=\ze \+\(\(con\|div\) \)\=\(%\|ssa_\)[^ ]* \+=/
syntax match nirValue /%\w\+\|\<ssa_\d\+\>/
syntax match nirBlock /\<\(b\|block_\)\d\+\>/
syntax match nirOperation /\( = \((\w\+)\)\=\)\@20<=\(intrinsic \)\=\zs[a-z]\w*/
syntax match nirIntrinsic /@\h\w*\|\<intrinsic \w\+/
syntax match nirComment "//.*" contains=nirDirective
syntax region nirComment start="/\*" end="\*/"
syntax match nirDirective /\<\(RUN\|REQUIRES\|XFAIL\|CHECK[A-Z0-9-]*\):\|\<expected-\(error\|warning\|note\|remark\)/ contained

highlight default link nirStructure Structure
highlight default link nirFlow Conditional
highlight default link nirMark StorageClass
highlight default link nirBoolean Boolean
highlight default link nirHeader PreProc
highlight default link nirNumber Number
highlight default link nirSize Type
highlight default link nirValue Identifier
highlight default link nirBlock Label
highlight default link nirOperation Operator
highlight default link nirIntrinsic Function
highlight default link nirComment Comment
highlight default link nirDirective SpecialComment

let b:current_syntax = 'nir'
