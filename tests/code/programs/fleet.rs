// A fleet of vehicles in Rust's containers. It prints its layout as layout.h does.
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::mem::{offset_of, size_of};
use std::rc::Rc;

struct Vehicle {
    id: u64,
    fuel: f64,
    trips: u32,
    depot: Rc<RefCell<Depot>>,
}

struct Depot {
    stock: f64,
    visits: u64,
    opened: u32,
}

struct Stop {
    distance: f32,
    passengers: u32,
    next: Option<Box<Stop>>,
}

struct Driver {
    hours: f64,
    rating: u32,
}

macro_rules! fields {
    ($type:ident: $($field:ident $size:literal),*) => {
        $(println!("field fleet::{} {} {} {}", stringify!($type), offset_of!($type, $field), $size, stringify!($field));)*
    };
}

fn print_objects<T>(name: &str, first: &T, count: usize) {
    println!("object fleet::{} {} {} {}", name, first as *const T as usize, size_of::<T>(), count);
}

#[inline(never)]
fn refuel(vehicles: &mut [Vehicle]) {
    for vehicle in vehicles.iter_mut() {
        let mut depot = vehicle.depot.borrow_mut();
        depot.stock -= vehicle.fuel;
        depot.visits += u64::from(depot.opened);
        vehicle.trips += 1;
    }
}

#[inline(never)]
fn route_length(mut stop: Option<&Stop>) -> f32 {
    let mut length = 0.0;
    while let Some(here) = stop {
        length += here.distance * here.passengers as f32;
        stop = here.next.as_deref();
    }
    length
}

#[inline(never)]
fn pay(vehicles: &Vec<Vehicle>, drivers: &mut HashMap<u64, Driver>, spare: &BTreeMap<u64, Driver>) {
    for i in 0..vehicles.len() {
        if let Some(driver) = drivers.get_mut(&vehicles[i].id) {
            driver.hours += f64::from(spare[&vehicles[i].id].rating);
        }
    }
}

fn main() {
    const COUNT: u64 = 8000;
    let depots: Vec<_> = (0..COUNT).map(|_| Rc::new(RefCell::new(Depot { stock: 9e9, visits: 0, opened: 1 }))).collect();
    let mut vehicles: Vec<_> = (0..COUNT).map(|id| Vehicle { id, fuel: 1.0, trips: 0, depot: depots[(id * 7919 % COUNT) as usize].clone() }).collect();
    let mut drivers: HashMap<_, _> = (0..COUNT).map(|id| (id, Driver { hours: 0.0, rating: 3 })).collect();
    let spare: BTreeMap<_, _> = (0..COUNT).map(|id| (id, Driver { hours: 0.0, rating: 4 })).collect();
    let mut route = None;
    for _ in 0..3 * COUNT {
        let stop = Box::new(Stop { distance: 1.5, passengers: 2, next: route });
        print_objects("Stop", &*stop, 1);
        route = Some(stop);
    }
    let mut sum = 0.0;
    for _ in 0..40 {
        refuel(&mut vehicles);
        pay(&vehicles, &mut drivers, &spare);
        sum += route_length(std::hint::black_box(route.as_deref()));
    }
    fields!(Vehicle: id 8, fuel 8, trips 4, depot 8);
    fields!(Depot: stock 8, visits 8, opened 4);
    fields!(Stop: distance 4, passengers 4, next 8);
    fields!(Driver: hours 8, rating 4);
    print_objects("Vehicle", &vehicles[0], vehicles.len());
    depots.iter().for_each(|depot| print_objects("Depot", &*depot.borrow(), 1));
    drivers.values().chain(spare.values()).for_each(|driver| print_objects("Driver", driver, 1));
    println!("# {}", sum);
    std::mem::forget(route);
}
