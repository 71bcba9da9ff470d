import java.util.Random;
import java.util.Scanner;

// A correct solution of the assignment.
public class Guess {
    static final int MAX_GUESS = 100;
    static final Random RANDOM = new Random();

    public static void main(String[] args) {
        Scanner console = new Scanner(System.in);
        int games = 0;
        int total = 0;
        int max = 0;
        boolean playing = true;
        giveInstructions();
        while (playing) {
            int guesses = playGame(console);
            games++;
            total += guesses;
            max = Math.max(max, guesses);
            System.out.print("Do you want to play again? ");
            String answer = console.next();
            playing = answer.toLowerCase().startsWith("y");
        }
        reportResults(games, total, max);
    }

    static int drawSecret() {
        return RANDOM.nextInt(MAX_GUESS) + 1;
    }

    static void giveInstructions() {
        System.out.println("This program allows you to play a guessing game.");
        System.out.println("I will think of a number between 1 and " + MAX_GUESS);
        System.out.println("and will allow you to guess until you get it.");
        System.out.println("For each guess, I will tell you whether the");
        System.out.println("right answer is higher or lower than your guess.");
    }

    static int playGame(Scanner console) {
        System.out.println();
        System.out.println("I'm thinking of a number...");
        int secret = drawSecret();
        int count = 0;
        int guess = -1;
        while (guess != secret) {
            System.out.print("Your guess? ");
            guess = console.nextInt();
            count++;
            if (guess < secret) {
                System.out.println("higher");
            } else if (guess > secret) {
                System.out.println("lower");
            }
        }
        System.out.println("You got it right in " + count + " guesses");
        System.out.println();
        return count;
    }

    static void reportResults(int games, int total, int max) {
        System.out.println();
        System.out.println("Overall results:");
        System.out.println("    total games   = " + games);
        System.out.println("    total guesses = " + total);
        System.out.println("    guesses/game  = " + (double) total / games);
        System.out.println("    max guesses   = " + max);
    }
}
