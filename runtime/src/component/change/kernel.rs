//! Compares 64 stamps at a time, with the best instructions that the processor has.

use super::WORD;
use crate::base::tick::Stamp;

/// A value of a kernel's type proves that this processor can run it.
pub(crate) trait Kernel: Copy {
    /// Bit `i` tells whether `stamps[i] > since`.
    fn newer_in_full(self, stamps: &[Stamp; WORD], since: Stamp) -> u64;

    /// The same for the first 64 of `stamps`, or all if there are fewer.
    #[inline(always)]
    fn newer(self, stamps: &[Stamp], since: Stamp) -> u64 {
        match stamps.first_chunk() {
            Some(full) => self.newer_in_full(full, since),
            None => one_by_one(stamps, since),
        }
    }
}

/// Work that is compiled once for each kernel. `run` must be `#[inline(always)]`, so that it
/// becomes part of the function that may use the kernel's instructions.
pub(crate) trait Scan {
    type Output;
    fn run(self, kernel: impl Kernel) -> Self::Output;
}

/// Chooses the kernel once for a whole scan.
#[inline]
pub(crate) fn run<S: Scan>(scan: S) -> S::Output {
    /// Not inlined, so that the path to the native kernel has no registers to save.
    #[inline(never)]
    fn portably<S: Scan>(scan: S) -> S::Output {
        scan.run(Portable)
    }

    match native::Native::detect() {
        Some(kernel) => kernel.run(scan),
        None => portably(scan),
    }
}

/// [`Kernel::newer`] outside a scan.
#[inline]
pub(crate) fn newer_in_word(stamps: &[Stamp], since: Stamp) -> u64 {
    struct OneWord<'a>(&'a [Stamp], Stamp);

    impl Scan for OneWord<'_> {
        type Output = u64;

        #[inline(always)]
        fn run(self, kernel: impl Kernel) -> u64 {
            kernel.newer(self.0, self.1)
        }
    }

    if stamps.len() < 4 {
        one_by_one(stamps, since)
    } else {
        run(OneWord(stamps, since))
    }
}

#[inline(always)]
fn one_by_one(stamps: &[Stamp], since: Stamp) -> u64 {
    stamps
        .iter()
        .rev()
        .fold(0, |mask, &stamp| mask << 1 | u64::from(stamp > since))
}

#[derive(Clone, Copy)]
struct Portable;

impl Kernel for Portable {
    #[inline]
    fn newer_in_full(self, stamps: &[Stamp; WORD], since: Stamp) -> u64 {
        /// Multiplying by this gathers the low bits of eight bytes in the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let flags = stamps.map(|stamp| u8::from(stamp > since));
        let (eights, _) = flags.as_chunks::<8>();
        let gather = |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56;
        eights
            .iter()
            .rev()
            .fold(0, |mask, &eight| mask << 8 | gather(eight))
    }
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "SIMD intrinsics")]
mod native {
    use std::{arch::x86_64::*, sync::LazyLock};

    use super::{Kernel, Scan, Stamp, WORD};

    /// AVX2, and the bit instructions that came with it.
    #[derive(Clone, Copy)]
    pub struct Native(());

    impl Native {
        #[inline]
        pub fn detect() -> Option<Self> {
            static HAS_ALL: LazyLock<bool> = LazyLock::new(|| {
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("bmi1")
                    && is_x86_feature_detected!("bmi2")
                    && is_x86_feature_detected!("popcnt")
            });
            HAS_ALL.then_some(Self(()))
        }

        #[inline]
        pub fn run<S: Scan>(self, scan: S) -> S::Output {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn with_avx2<S: Scan>(scan: S, kernel: Native) -> S::Output {
                scan.run(kernel)
            }
            // SAFETY: `self` proves the features.
            unsafe { with_avx2(scan, self) }
        }

        /// All ones in each lane that is newer. Stamps fit an `i32`, so the sign does no harm.
        #[inline(always)]
        fn compare(self, stamps: &[Stamp; 8], since: Stamp) -> __m256i {
            // SAFETY: `self` proves AVX2, and the unaligned load reads exactly the eight stamps.
            unsafe {
                let stamps = _mm256_loadu_si256(stamps.as_ptr().cast());
                _mm256_cmpgt_epi32(stamps, _mm256_set1_epi32(since as i32))
            }
        }

        /// A bit for each lane of a comparison.
        #[inline(always)]
        fn bits(self, lanes: __m256i) -> u64 {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as u64 }
        }

        #[inline(always)]
        fn newer_in_32(self, eights: &[[Stamp; 8]], since: Stamp) -> u64 {
            let (a, b) = (
                self.compare(&eights[0], since),
                self.compare(&eights[1], since),
            );
            let (c, d) = (
                self.compare(&eights[2], since),
                self.compare(&eights[3], since),
            );
            // SAFETY: `self` proves AVX2.
            unsafe {
                let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                // Packing works within each 128-bit half, which interleaves the inputs.
                let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
                u64::from(_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order)) as u32)
            }
        }
    }

    impl Kernel for Native {
        #[inline(always)]
        fn newer_in_full(self, stamps: &[Stamp; WORD], since: Stamp) -> u64 {
            let (eights, _) = stamps.as_chunks::<8>();
            self.newer_in_32(&eights[..4], since) | self.newer_in_32(&eights[4..], since) << 32
        }

        #[inline(always)]
        fn newer(self, stamps: &[Stamp], since: Stamp) -> u64 {
            if let Some(full) = stamps.first_chunk() {
                return self.newer_in_full(full, since);
            }
            let (eights, rest) = stamps.as_chunks::<8>();
            // SAFETY: `self` proves AVX2, and the masked load reads only `rest`. Its other lanes are 0, which is
            // newer than nothing.
            unsafe {
                let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
                let in_rest = _mm256_cmpgt_epi32(_mm256_set1_epi32(rest.len() as i32), lanes);
                let last = _mm256_maskload_epi32(rest.as_ptr().cast(), in_rest);
                let mut mask = self.bits(_mm256_cmpgt_epi32(last, _mm256_set1_epi32(since as i32)));
                for eight in eights.iter().rev() {
                    mask = mask << 8 | self.bits(self.compare(eight, since));
                }
                mask
            }
        }
    }
}

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
#[expect(unsafe_code, reason = "SIMD intrinsics")]
mod native {
    use std::arch::{aarch64::*, is_aarch64_feature_detected};

    use super::{Kernel, Scan, Stamp, WORD};

    /// NEON.
    #[derive(Clone, Copy)]
    pub struct Native(());

    impl Native {
        #[inline]
        pub fn detect() -> Option<Self> {
            is_aarch64_feature_detected!("neon").then_some(Self(()))
        }

        #[inline]
        pub fn run<S: Scan>(self, scan: S) -> S::Output {
            scan.run(self)
        }

        /// A byte per stamp: if it is newer, the bit of its index among eight, or else 0.
        #[inline(always)]
        fn weigh(self, stamps: &[Stamp; 16], since: Stamp) -> uint8x16_t {
            // SAFETY: `self` proves NEON, and the load reads exactly the sixteen stamps.
            unsafe {
                let (uint32x4x4_t(a, b, c, d), since) =
                    (vld1q_u32_x4(stamps.as_ptr()), vdupq_n_u32(since));
                let low = vmovn_high_u32(vmovn_u32(vcgtq_u32(a, since)), vcgtq_u32(b, since));
                let high = vmovn_high_u32(vmovn_u32(vcgtq_u32(c, since)), vcgtq_u32(d, since));
                let weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
                vandq_u8(vmovn_high_u16(vmovn_u16(low), high), weights)
            }
        }
    }

    impl Kernel for Native {
        #[inline(always)]
        fn newer_in_full(self, stamps: &[Stamp; WORD], since: Stamp) -> u64 {
            let (sixteens, _) = stamps.as_chunks::<16>();
            let [a, b, c, d] = [0, 1, 2, 3].map(|part| self.weigh(&sixteens[part], since));
            // SAFETY: `self` proves NEON.
            unsafe {
                // Three rounds of pairwise sums turn each eight bytes into one.
                let sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
                vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)))
            }
        }
    }
}

#[cfg(not(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_endian = "little")
)))]
mod native {
    pub(super) use super::Portable as Native;

    impl Native {
        pub fn detect() -> Option<Self> {
            None
        }

        pub fn run<S: super::Scan>(self, scan: S) -> S::Output {
            scan.run(self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_agrees_with_plain_comparison() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5_000 {
            let since = random
                .choice([0, 1, 255, 65_536, i32::MAX as Stamp - 1])
                .unwrap();
            let near = [
                0,
                since.saturating_sub(1),
                since,
                since + 1,
                i32::MAX as Stamp,
            ];
            let len = if random.bool() {
                random.usize(..WORD)
            } else {
                random.usize(WORD..70)
            };
            let stamps: Vec<Stamp> = (0..len).map(|_| random.choice(near).unwrap()).collect();
            let expected = (0..len.min(WORD))
                .filter(|&row| stamps[row] > since)
                .map(|row| 1 << row)
                .sum();

            assert_eq!(Portable.newer(&stamps, since), expected);
            assert_eq!(newer_in_word(&stamps, since), expected);
        }
    }
}
