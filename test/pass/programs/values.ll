; Moves types that C has no word for. Comments are as in values.c.
target triple = "x86_64-pc-linux-gnu"

@watched = global [256 x i8] zeroinitializer, align 64
@format = constant [4 x i8] c"%p\0A\00"

declare i32 @printf(ptr, ...)
declare void @llvm.masked.store.v4i16.p0(<4 x i16>, ptr, i32, <4 x i1>)
declare <4 x i16> @llvm.masked.load.v4i16.p0(ptr, i32, <4 x i1>, <4 x i16>)
declare <4 x i16> @llvm.masked.expandload.v4i16(ptr, <4 x i1>, <4 x i16>)
declare <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i16>)

define i32 @main() {
  call i32 (ptr, ...) @printf(ptr @format, ptr @watched)
  store volatile i1 true, ptr @watched          ; /* => W1=1 */
  load volatile i1, ptr @watched                ; /* => R1=1 */
  store volatile i17 -1, ptr @watched           ; /* => W3=1ffff */
  load volatile i17, ptr @watched               ; /* => R3=1ffff */
  store volatile i65 -1, ptr @watched           ; /* => W9=1ffffffffffffffff */
  store volatile i256 258, ptr @watched         ; /* => W32=102 */
  store volatile <3 x i8> <i8 1, i8 2, i8 3>, ptr @watched ; /* => W3=30201 */
  store volatile <2 x ptr> zeroinitializer, ptr @watched   ; /* => W16=0 */
  store volatile { i16, i16 } { i16 1, i16 2 }, ptr @watched ; /* => W4=20001 */
  load volatile [2 x i16], ptr @watched         ; /* => R4=20001 */
  store volatile float 1.0, ptr @watched        ; /* => W4=3f800000 */
  atomicrmw volatile fadd ptr @watched, float 1.0 seq_cst ; /* => R4=3f800000 W4=40000000 */
  store volatile i64 7, ptr @watched            ; /* => W8=7 */

  ; /* => W2=b W2=d */
  call void @llvm.masked.store.v4i16.p0(<4 x i16> <i16 10, i16 11, i16 12, i16 13>, ptr @watched, i32 2, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  ; /* => R2=7 R2=d */
  %masked = call <4 x i16> @llvm.masked.load.v4i16.p0(ptr @watched, i32 2, <4 x i1> <i1 1, i1 0, i1 0, i1 1>, <4 x i16> zeroinitializer)
  ; /* => R2=7 R2=b */
  %packed = call <4 x i16> @llvm.masked.expandload.v4i16(ptr @watched, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, <4 x i16> zeroinitializer)
  %lanes = getelementptr i16, ptr @watched, <2 x i64> <i64 3, i64 1>
  ; /* => R2=d R2=b */
  %gathered = call <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr> %lanes, i32 2, <2 x i1> <i1 1, i1 1>, <2 x i16> zeroinitializer)
  ret i32 0
}
