# Level 1 is the paper's Table I. Level 2 and the numbers are CIFAR-100's own (Krizhevsky, 2009).
urgent: []
classes:
  aquatic_animals:
    aquatic_mammals: {beaver: 4, dolphin: 30, otter: 55, seal: 72, whale: 95}
    fish: {aquarium_fish: 1, flatfish: 32, ray: 67, shark: 73, trout: 91}
  plants:
    flowers: {orchid: 54, poppy: 62, rose: 70, sunflower: 82, tulip: 92}
    fruit_and_vegetables: {apple: 0, mushroom: 51, orange: 53, pear: 57, sweet_pepper: 83}
    trees: {maple_tree: 47, oak_tree: 52, palm_tree: 56, pine_tree: 59, willow_tree: 96}
  household_items:
    food_containers: {bottle: 9, bowl: 10, can: 16, cup: 28, plate: 61}
    household_furniture: {bed: 5, chair: 20, couch: 25, table: 84, wardrobe: 94}
    household_electrical_devices: {clock: 22, keyboard: 39, lamp: 40, telephone: 86, television: 87}
  invertebrates:
    insects: {bee: 6, beetle: 7, butterfly: 14, caterpillar: 18, cockroach: 24}
    non_insect_invertebrates: {crab: 26, lobster: 45, snail: 77, spider: 79, worm: 99}
  animals:
    large_omnivores_and_herbivores: {camel: 15, cattle: 19, chimpanzee: 21, elephant: 31, kangaroo: 38}
    reptiles: {crocodile: 27, dinosaur: 29, lizard: 44, snake: 78, turtle: 93}
    medium_mammals: {fox: 34, porcupine: 63, possum: 64, raccoon: 66, skunk: 75}
    small_mammals: {hamster: 36, mouse: 50, rabbit: 65, shrew: 74, squirrel: 80}
    large_carnivores: {bear: 3, leopard: 42, lion: 43, tiger: 88, wolf: 97}
  outdoor_objects:
    large_man_made_outdoor_things: {bridge: 12, castle: 17, house: 37, road: 68, skyscraper: 76}
    large_natural_outdoor_scenes: {cloud: 23, forest: 33, mountain: 49, plain: 60, sea: 71}
  people:
    people: {baby: 2, boy: 11, girl: 35, man: 46, woman: 98}
  vehicles:
    vehicles_1: {bicycle: 8, bus: 13, motorcycle: 48, pickup_truck: 58, train: 90}
    vehicles_2: {lawn_mower: 41, rocket: 69, streetcar: 81, tank: 85, tractor: 89}
