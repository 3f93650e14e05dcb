module Main (main) where

import Control.Exception (throwIO)
import Control.Monad (unless)
import Data.Array.Storable (getElems, newArray, newListArray, readArray)

import qualified Axpy.Int
import Generic (Error (..), withKernel)
import qualified Generic.Double
import qualified Generic.Float

report :: [Double] -> IO ()
report = putStrLn . unwords . map (show . (round :: Double -> Int))

main :: IO ()
main = withKernel $ \kernel -> do
  sums <- newArray (0, 1) 0
  x <- newListArray (0, 5) [1, 2, 3, 4, 6, 8]
  y <- newArray (0, 5) 0
  Generic.Float.generic kernel 2 x y sums 3 >>= either throwIO pure
  first <- readArray y 3
  getElems sums >>= report . (realToFrac first :) . map realToFrac

  wideX <- newListArray (0, 5) [1, 2, 3, 4, 6, 8]
  wideY <- newArray (0, 5) 0
  Generic.Double.generic kernel 3 wideX wideY sums 3 >>= either throwIO pure
  second <- readArray wideY 3
  getElems sums >>= report . map realToFrac . (second :)

  short <- newArray (0, 2) 0
  Generic.Double.generic kernel 3 wideX short sums 3 >>= either (putStrLn . errorMessage) pure

  counts <- newListArray (1, 2) [1, 1]
  steps <- newListArray (1, 2) [3, 4]
  Axpy.Int.withKernel (\adder -> Axpy.Int.axpy adder 2 steps counts) >>= either throwIO pure
  added <- getElems counts
  unless (added == [7, 9]) (fail "the second folder adds wrongly")
