//! Reading numbers. `str::parse` takes 17 KiB of flash, most of it for more digits than a map ever has.

/// The nearest finite float to a decimal such as `-12.5` or `1e-3`. Beyond 15 digits, it may be off by one step.
pub fn parse(text: &str) -> Option<f32> {
    let mark = text.bytes().position(|byte| byte | 0x20 == b'e');
    let (number, exponent) = text.as_bytes().split_at(mark.unwrap_or(text.len()));
    let (value, decimals) = signed(number, true)?;
    let exponent = exponent.get(1..).map_or(Some(0.0), |digits| Some(signed(digits, false)?.0))?;
    let exponent = (exponent as i32).saturating_sub(decimals).clamp(-308, 308);
    let scale = (0..exponent.abs()).fold(1.0, |scale, _| scale * 10.0);
    Some(if exponent < 0 { value / scale } else { value * scale } as f32).filter(|number| number.is_finite())
}

/// The digits as a whole number, and how many of them follow a point.
fn signed(text: &[u8], may_have_point: bool) -> Option<(f64, i32)> {
    let (mut value, mut decimals) = (None, None);
    for &byte in text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text) {
        match byte {
            b'.' if may_have_point && decimals.is_none() => decimals = Some(0i32),
            b'0'..=b'9' => {
                value = Some(value.unwrap_or(0.0) * 10.0 + f64::from(byte - b'0'));
                decimals = decimals.map(|count| count.saturating_add(1));
            }
            _ => return None,
        }
    }
    Some((if text.starts_with(b"-") { -value? } else { value? }, decimals.unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;

    #[test]
    fn numbers_read_as_the_standard_library_reads_them() {
        let odd = " - + . -. 1. .5 +.5e+1 -0 1e 1e- e1 1e1.0 1.2.3 --1 inf NaN 1e39 1e-50 0e999 1E999999999999 0x1 1é";
        let digits = (0..100_000u64).map(|step| (step * 2_654_435_761 % 10u64.pow(step as u32 % 12 + 1), step % 7));
        let usual =
            digits.flat_map(|(digits, tens)| [std::format!("-{digits}e-{tens}"), std::format!("{tens}.{digits}")]);
        for text in odd.split(' ').map(Into::into).chain(usual) {
            let expected = text.parse().ok().filter(|number: &f32| number.is_finite());
            assert_eq!(parse(&text).map(f32::to_bits), expected.map(f32::to_bits), "{text}");
        }
    }
}
