// A column of vectors or fixed-size arrays lies flat. Its shape is kept beside it, for when it is saved.

const shapes = new WeakMap<ArrayBufferView, number[]>();

export function withShape<A extends ArrayBufferView>(array: A, shape: number[]): A {
  return shapes.set(array, shape), array;
}

export function shapeOf(array: ArrayBufferView): number[] | undefined {
  return shapes.get(array);
}
