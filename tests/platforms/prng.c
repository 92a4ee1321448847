/* Stands in for bcryptprimitives.dll, which Rust's standard library imports and Wine 8 lacks. */
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG bytes);

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T bytes) {
    return SystemFunction036(buffer, (ULONG)bytes);
}
