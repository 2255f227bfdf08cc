//! Choosing instructions by the processor that runs the program.

/// Runs `work`, and all that is inlined into it, compiled for AVX2 if the processor has that.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return avx2.vectorize(work);
    }
    work()
}

/// Whether [`with_wide_vectors`] finds vectors that multiply and add at once, as those of AVX2 and NEON do.
#[inline(always)]
pub fn has_fused_multiply_add() -> bool {
    #[cfg(target_arch = "x86_64")]
    return pulp::x86::V3::is_available();
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

/// The same as [`with_wide_vectors`], but with AVX-512 if the processor has that. It suits long rows of numbers.
#[inline(always)]
pub fn with_widest_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = pulp::x86::V4::try_new() {
        return avx512.vectorize(work);
    }
    with_wide_vectors(work)
}
