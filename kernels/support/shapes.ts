// A column of vectors or fixed-size arrays lies flat. Its shape is kept beside it, for when it is saved.

const shapes = new WeakMap<object, number[]>();

export function withShape<A extends object>(array: A, shape: number[]): A {
  return shapes.set(array, shape), array;
}

export function shapeOf(array: object): number[] | undefined {
  return shapes.get(array);
}
