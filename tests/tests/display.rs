//! Bands as embedded-graphics targets, and frames sent to other targets.

use embedded_graphics::mock_display::MockDisplay;
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::pixelcolor::{Bgr565, BinaryColor, Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use postern::{Band, Frame, Renderer, Settings, Vec3, Viewpoint, rgb565};

const SETTINGS: Settings = Settings::new(24, 20);

/// The picture that `paint` leaves when it is called on each band of `rows` rows.
fn painted(rows: usize, paint: impl Fn(&mut Band)) -> Vec<u16> {
    let mut picture = vec![0; 24 * 20];
    for (index, pixels) in picture.chunks_mut(24 * rows).enumerate() {
        paint(&mut Band::new(&SETTINGS, (index * rows) as u16..20, pixels));
    }
    picture
}

fn plain(colour: [u8; 3]) -> impl Fn(&mut Frame) {
    move |frame| {
        frame.look(Viewpoint::look_at(Vec3::ZERO, Vec3::X));
        frame.set_background(rgb565(colour));
    }
}

/// `colour` all over a display, drawn three rows at a time.
fn shown<C: PixelColor + From<Rgb565>>(colour: [u8; 3]) -> Vec<C> {
    let mut display = MockDisplay::new();
    let Ok(_) = Renderer::<5120, 72>::with_capacities().render_to(&mut display, &SETTINGS, plain(colour));
    assert_eq!(display.affected_area(), Rectangle::new(Point::zero(), Size::new(24, 20)));
    display.affected_area().points().filter_map(|at| display.get_pixel(at)).collect()
}

#[test]
fn fills_land_where_single_pixels_do_however_the_picture_is_cut() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let corner = Point::new(random.i32(-12..30), random.i32(-12..30));
        let area = Rectangle::new(corner, Size::new(random.u32(..40), random.u32(..40)));
        let (rows, count) = (random.usize(1..=20), random.u16(..1000));
        let colours = || (1..count).map(|value| Rgb565::from(RawU16::new(value)));
        let expected = painted(20, |band| {
            band.draw_iter(area.points().zip(colours()).map(|(at, colour)| Pixel(at, colour))).unwrap();
        });
        assert_eq!(painted(rows, |band| band.fill_contiguous(&area, colours()).unwrap()), expected, "{area:?}");

        let solid = painted(rows, |band| band.fill_solid(&area, Rgb565::RED).unwrap());
        for (at, pixel) in Rectangle::new(Point::zero(), Size::new(24, 20)).points().zip(solid) {
            assert_eq!(pixel, if area.contains(at) { 0xf800 } else { 0 });
        }
    }
}

#[test]
fn huge_shapes_are_clipped() {
    let everything = Rectangle::new(Point::new_equal(i32::MIN), Size::new_equal(u32::MAX));
    assert_eq!(painted(7, |band| band.fill_solid(&everything, Rgb565::BLUE).unwrap()), [0x001f; 480]);
    let far = [i32::MIN, i32::MAX].map(|at| Pixel(Point::new_equal(at), Rgb565::RED));
    assert_eq!(painted(7, |band| band.draw_iter(far).unwrap()), [0; 480]);
    assert_eq!(painted(7, |band| band.fill_contiguous(&everything, [Rgb565::RED; 9]).unwrap()), [0; 480]);
}

#[test]
fn colours_are_converted_for_the_target() {
    assert_eq!(shown::<Rgb565>([255, 0, 0]), [Rgb565::RED; 480]);
    assert_eq!(shown::<Bgr565>([255, 0, 0]), [Bgr565::RED; 480]);
    assert_eq!(shown::<Rgb888>([0, 255, 255]), [Rgb888::CYAN; 480]);
}

#[test]
fn one_bit_targets_get_a_seamless_pattern_as_bright_as_the_picture() {
    for (grey, sixteenths) in [(0, 0), (64, 4), (128, 8), (192, 12), (255, 16)] {
        let pixels = shown::<BinaryColor>([grey; 3]);
        assert_eq!(pixels.iter().filter(|pixel| pixel.is_on()).count(), 30 * sixteenths);
        assert_eq!(pixels[..16 * 24], pixels[4 * 24..]);
    }
}

#[test]
fn nothing_is_sent_after_an_error() {
    struct Broken(u32);
    impl OriginDimensions for Broken {
        fn size(&self) -> Size {
            Size::new(24, 20)
        }
    }
    impl DrawTarget for Broken {
        type Color = Rgb565;
        type Error = u32;
        fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, _: I) -> Result<(), u32> {
            self.0 += 1;
            Err(self.0)
        }
    }
    let mut display = Broken(0);
    let result = Renderer::<5120, 72>::with_capacities().render_to(&mut display, &SETTINGS, plain([0; 3]));
    assert_eq!((result, display.0), (Err(1), 1));
}
