// The textbook table for the 0/1 knapsack, on one core. It gives the best profit, and not the items.
// The file has a line "items capacity", and then a weight and a profit for each item.
//
//   cc -O3 -march=native knapsack_peer.c -o knapsack_peer && ./knapsack_peer FILE
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void step(const int *restrict from, int *restrict into, int capacity, int weight, int profit) {
  for (int room = 0; room < weight && room <= capacity; room++) into[room] = from[room];
  for (int room = weight; room <= capacity; room++) {
    int taken = from[room - weight] + profit;
    into[room] = taken > from[room] ? taken : from[room];
  }
}

int main(int count, char **arguments) {
  FILE *file = fopen(arguments[1], "r");
  for (int items, capacity; fscanf(file, "%d %d", &items, &capacity) == 2;) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    int *tables[] = {calloc(capacity + 1, sizeof(int)), calloc(capacity + 1, sizeof(int))};
    for (int k = 0, weight, profit; k < items && fscanf(file, "%d %d", &weight, &profit) == 2; k++) {
      step(tables[k % 2], tables[1 - k % 2], capacity, weight, profit);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("{\"case\":\"knapsack\",\"best\":%d,\"ms\":%.1f}\n", tables[items % 2][capacity],
           (end.tv_sec - start.tv_sec) * 1e3 + (end.tv_nsec - start.tv_nsec) / 1e6);
    free(tables[0]), free(tables[1]);
  }
}
