# The paper's hierarchy, which follows Zhu and Bain (2017). The numbers are CIFAR-10's own.
urgent: []
classes:
  transport:
    sky: {airplane: 0}
    water: {ship: 8}
    road: {automobile: 1, truck: 9}
  animal:
    bird: {bird: 2}
    reptile: {frog: 6}
    pet: {cat: 3, dog: 5}
    medium_sized: {deer: 4, horse: 7}
