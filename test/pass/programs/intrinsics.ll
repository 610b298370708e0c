; Vector moves that few processors have. They are only compiled to IR.
target triple = "x86_64-pc-linux-gnu"

define void @moves(ptr %p, <4 x i32> %v, <4 x i1> %m, <2 x i64> %i, i8 %k, i32 %n) {
  call void @llvm.x86.avx512.mask.pmovus.dw.mem.128(ptr %p, <4 x i32> %v, i8 %k)
  call <4 x i32> @llvm.x86.avx512.gather3div4.si(<4 x i32> %v, ptr %p, <2 x i64> %i, i8 %k, i32 4)
  call void @llvm.x86.avx512.scatterdiv4.si(ptr %p, i8 %k, <2 x i64> %i, <4 x i32> %v, i32 4)
  call void @llvm.x86.movdir64b(ptr %p, ptr %p)
  call void @llvm.x86.clzero(ptr %p)
  call void @llvm.x86.xsave(ptr %p, i32 0, i32 1)
  ret void
}
