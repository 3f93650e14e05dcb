
-- | What the modules of each element type share.
module @MODULE@.Internal
  ( Kernel, Error (..), withKernel, setStream
  , Argument, solved, size, scalar, array, address, launch
  ) where

import Control.Concurrent.MVar (MVar, newMVar, withMVar)
import Control.Exception (Exception, bracket, throwIO)
import Control.Monad (unless, void)
import Data.Array.Storable (StorableArray, getBounds, rangeSize, withStorableArray)
import Foreign
  ( ForeignPtr, Int32, Int64, Ptr, Storable, allocaBytes, castPtr, fillBytes, mallocForeignPtrBytes, plusPtr
  , pokeByteOff, with, withForeignPtr
  )
import Foreign.C (CInt (..), CSize (..), CString, peekCString)

foreign import ccall "@LIBRARY@_open" openHandle :: Ptr () -> IO CInt
foreign import ccall "@LIBRARY@_launch" launchHandle :: Ptr () -> Ptr () -> CSize -> CString -> IO CInt
foreign import ccall "@LIBRARY@_close" closeHandle :: Ptr () -> IO CInt

-- | Keeps the temporaries from call to call. Calls of one kernel take turns.
newtype Kernel = Kernel (MVar (ForeignPtr ()))

-- | Why a kernel was not called: an @sdfg_status@, and a message.
data Error = Error {errorStatus :: Int, errorMessage :: String} deriving (Eq, Show)

instance Exception Error

withHandle :: Kernel -> (Ptr () -> IO a) -> IO a
withHandle (Kernel handle) action = withMVar handle (`withForeignPtr` action)

-- | After the action, the kernel is no longer initialised.
withKernel :: (Kernel -> IO a) -> IO a
withKernel = bracket open (\kernel -> void (withHandle kernel closeHandle))
  where
    open = do
      kernel <- Kernel <$> (mallocForeignPtrBytes 32 >>= newMVar)
      status <- withHandle kernel openHandle
      unless (status == 0) (throwIO (Error (fromIntegral status) "there is no memory for a kernel"))
      pure kernel

-- | Gives the calls that follow a CUDA or HIP stream.
setStream :: Kernel -> Ptr () -> IO ()
setStream kernel stream = withHandle kernel (\handle -> pokeByteOff handle 24 stream)

-- | Fills in an @sdfg_argument@, whose addresses hold while the action runs.
newtype Argument = Argument (Ptr () -> IO CInt -> IO CInt)

solved :: Argument
solved = Argument (const id)

size :: Int -> Argument
size value = scalar @INT64@ (fromIntegral value :: Int64)

scalar :: Storable a => Int32 -> a -> Argument
scalar dtype value = Argument $ \slot action -> with value $ \at -> place dtype 4 at slot >> action

address :: Int32 -> Ptr () -> Argument
address dtype at = Argument $ \slot action -> place dtype 4 at slot >> action

array :: Storable a => Int32 -> StorableArray Int a -> Argument
array dtype values = Argument $ \slot action -> do
  count <- rangeSize <$> getBounds values
  withStorableArray values $ \at -> with (fromIntegral count :: Int64) $ \shape -> do
    place dtype 2 at slot
    pokeByteOff slot 8 shape
    pokeByteOff slot 28 (1 :: Int32)
    action

place :: Int32 -> Int32 -> Ptr a -> Ptr () -> IO ()
place dtype flags at slot = pokeByteOff slot 0 at >> pokeByteOff slot 24 dtype >> pokeByteOff slot 32 flags

launch :: Kernel -> [Argument] -> IO (Either Error ())
launch kernel arguments = withHandle kernel $ \handle -> allocaBytes (bytes + 512) $ \slots -> do
  fillBytes slots 0 bytes
  let message = castPtr (slots `plusPtr` bytes)
      pass (at, Argument fill) = fill (slots `plusPtr` at)
      call = launchHandle handle slots (fromIntegral (length arguments)) message
  status <- foldr pass call (zip [0, 40 ..] arguments)
  if status == 0 then pure (Right ()) else Left . Error (fromIntegral status) <$> peekCString message
  where
    bytes = 40 * length arguments
